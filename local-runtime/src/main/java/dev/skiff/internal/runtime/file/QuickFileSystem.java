package dev.skiff.internal.runtime.file;

import java.io.IOException;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** Hadoop's local {@code FileSystem}, checksums included, over {@link QuickRawFileSystem}. */
public class QuickFileSystem extends LocalFileSystem {
  public QuickFileSystem() {
    super(new QuickRawFileSystem());
  }

  /** With Hive's jars, the local file system is Hive's, which never renames onto a file. */
  public static final class WithHive extends QuickFileSystem {
    @Override
    @SuppressWarnings("deprecation") // It is the test that Hive makes.
    public boolean rename(Path source, Path target) throws IOException {
      return !isFile(target) && super.rename(source, target);
    }
  }
}
