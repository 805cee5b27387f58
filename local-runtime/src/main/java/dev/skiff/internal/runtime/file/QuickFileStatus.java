package dev.skiff.internal.runtime.file;

import java.io.DataOutput;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributes;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/** A local file's status. Like Hadoop's, it looks up the owners and permissions when asked. */
final class QuickFileStatus extends FileStatus {
  static final String MODE = "unix:mode";

  private static final long serialVersionUID = 1;

  /** Hadoop knows the sticky bit, and not the two above it. */
  private static final int PERMISSION_BITS = 0b001_111_111_111;

  QuickFileStatus(BasicFileAttributes file, long blockSize, Path path) {
    super(
        file.size(),
        file.isDirectory(),
        1,
        blockSize,
        file.lastModifiedTime().toMillis(),
        file.lastAccessTime().toMillis(),
        null,
        null,
        null,
        path);
  }

  static int mode(java.nio.file.Path file) throws IOException {
    return (Integer) Files.getAttribute(file, MODE);
  }

  @Override
  public FsPermission getPermission() {
    loadOwnership();
    return super.getPermission();
  }

  @Override
  public String getOwner() {
    loadOwnership();
    return super.getOwner();
  }

  @Override
  public String getGroup() {
    loadOwnership();
    return super.getGroup();
  }

  @Override
  @SuppressWarnings("deprecation") // Hadoop's own status does the same.
  public void write(DataOutput out) throws IOException {
    loadOwnership();
    super.write(out);
  }

  private synchronized void loadOwnership() {
    if (super.getOwner().isEmpty()) {
      java.nio.file.Path file = new File(getPath().toUri()).toPath();
      try {
        PosixFileAttributes owners = Files.readAttributes(file, PosixFileAttributes.class);
        setPermission(new FsPermission((short) (mode(file) & PERMISSION_BITS)));
        setGroup(owners.group().getName());
        setOwner(owners.owner().getName());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
