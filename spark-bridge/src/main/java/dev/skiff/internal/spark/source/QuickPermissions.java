package dev.skiff.internal.spark.source;

import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.reach.Reach;
import dev.skiff.internal.spark.state.ApplicationScope;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.util.function.Predicate;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Hadoop's raw local file system, which sets permissions by a system call. Without its native
 * library, Hadoop starts {@code chmod} for every file and folder that it makes.
 */
public final class QuickPermissions extends RawLocalFileSystem {
  /** {@code chmod} leaves a folder's set-user and set-group bits as they are. */
  private static final int INHERITED_BITS = 0b110_000_000_000;

  private record Installed(Runnable undo) implements AutoCloseable {
    @Override
    public void close() {
      undo.run();
    }
  }

  private final Predicate<SQLConf> wanted;

  private QuickPermissions(Predicate<SQLConf> wanted) {
    this.wanted = wanted;
  }

  /** Puts it under the application's local file system, unless that is not Hadoop's own. */
  public static void install(SparkSession session, Predicate<SQLConf> wanted) {
    if (Reach.LOCAL_FILES.isOpen(Sessions.conf(session))) {
      ApplicationScope.of(session)
          .part(
              Installed.class,
              () -> replaceIn(session.sparkContext().hadoopConfiguration(), wanted));
    }
  }

  private static Installed replaceIn(Configuration hadoop, Predicate<SQLConf> wanted) {
    try {
      if (org.apache.hadoop.fs.FileSystem.get(URI.create("file:///"), hadoop)
              instanceof LocalFileSystem local
          && local.getRaw().getClass() == RawLocalFileSystem.class
          && FileSystems.getDefault().supportedFileAttributeViews().contains("unix")) {
        org.apache.hadoop.fs.FileSystem usual = local.getRaw();
        QuickPermissions quick = new QuickPermissions(wanted);
        quick.initialize(usual.getUri(), usual.getConf());
        quick.setWorkingDirectory(usual.getWorkingDirectory());
        setRaw(local, quick);
        return new Installed(() -> setRaw(local, usual));
      }
      return new Installed(() -> {});
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void setRaw(LocalFileSystem local, org.apache.hadoop.fs.FileSystem raw) {
    try {
      FieldUtils.writeField(local, "fs", raw, true);
    } catch (IllegalAccessException e) {
      throw new LinkageError("fs", e);
    }
  }

  @Override
  public void setPermission(org.apache.hadoop.fs.Path path, FsPermission permission)
      throws IOException {
    SQLConf conf = SQLConf.get();
    if (!wanted.test(conf) || !Reach.LOCAL_FILES.isOpen(conf)) {
      super.setPermission(path, permission);
      return;
    }
    java.nio.file.Path file = pathToFile(path).toPath();
    int kept =
        java.nio.file.Files.isDirectory(file)
            ? (Integer) java.nio.file.Files.getAttribute(file, "unix:mode") & INHERITED_BITS
            : 0;
    java.nio.file.Files.setAttribute(file, "unix:mode", permission.toShort() | kept);
  }
}
