package dev.skiff.bench.soak;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** Local files whose every use a test can see, hold up or refuse. */
public class WatchedFileSystem extends LocalFileSystem {
  /** The reader options, or session settings, that turn it on for {@code file} and {@code mock}. */
  public static final Map<String, String> OPTIONS =
      Map.of(
          "fs.file.impl",
          WatchedFileSystem.class.getName(),
          "fs.file.impl.disable.cache",
          "true",
          "fs.mock.impl",
          Remote.class.getName(),
          "fs.mock.impl.disable.cache",
          "true");

  public static final AtomicInteger OPEN_STREAMS = new AtomicInteger();

  private static final Watcher NOBODY = (use, settings) -> {};

  private static volatile Watcher watcher = NOBODY;

  /** What is being done to a file. */
  public enum Use {
    OPEN,
    READ,
    CLOSE
  }

  /** Is called before a file is opened or read, and after it is closed. */
  @FunctionalInterface
  public interface Watcher {
    void see(Use use, Configuration settings) throws IOException;
  }

  /** The same files under a scheme that Skiff takes for a remote store. */
  public static final class Remote extends WatchedFileSystem {
    public Remote() {
      super(new MockRemoteFileSystem());
    }
  }

  public WatchedFileSystem() {
    this(new RawLocalFileSystem());
  }

  private WatchedFileSystem(FileSystem files) {
    super(files);
  }

  public static <T> T watching(Watcher action, Callable<T> body) throws Exception {
    watcher = action;
    try {
      return body.call();
    } finally {
      watcher = NOBODY;
    }
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    watcher.see(Use.OPEN, getConf());
    return new FSDataInputStream(new Watched(super.open(path, bufferSize)));
  }

  private final class Watched extends FSInputStream {
    private final FSDataInputStream file;
    private final AtomicBoolean closed = new AtomicBoolean();

    Watched(FSDataInputStream file) {
      this.file = file;
      OPEN_STREAMS.incrementAndGet();
    }

    @Override
    public int read() throws IOException {
      watcher.see(Use.READ, getConf());
      return file.read();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      watcher.see(Use.READ, getConf());
      return file.read(bytes, offset, length);
    }

    @Override
    public void seek(long position) throws IOException {
      file.seek(position);
    }

    @Override
    public long getPos() throws IOException {
      return file.getPos();
    }

    @Override
    public boolean seekToNewSource(long position) {
      return false;
    }

    @Override
    public void close() throws IOException {
      if (!closed.getAndSet(true)) {
        OPEN_STREAMS.decrementAndGet();
        file.close();
        watcher.see(Use.CLOSE, getConf());
      }
    }
  }
}
