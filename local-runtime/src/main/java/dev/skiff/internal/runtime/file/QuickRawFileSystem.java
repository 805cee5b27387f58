package dev.skiff.internal.runtime.file;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.attribute.BasicFileAttributes;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Hadoop's raw local file system, with system calls where it would start {@code chmod}, {@code
 * readlink} or {@code ls}. Whatever fails here is left to Hadoop, so that the error is its own.
 */
final class QuickRawFileSystem extends RawLocalFileSystem {
  /** {@code chmod} leaves a folder's set-user and set-group bits as they are. */
  private static final int INHERITED_BITS = 0b110_000_000_000;

  private long blockSize;

  @Override
  public void initialize(URI uri, Configuration conf) throws IOException {
    super.initialize(uri, conf);
    blockSize = getDefaultBlockSize(new Path(uri));
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    try {
      File file = pathToFile(path);
      int kept = file.isDirectory() ? QuickFileStatus.mode(file.toPath()) & INHERITED_BITS : 0;
      Files.setAttribute(file.toPath(), QuickFileStatus.MODE, permission.toShort() | kept);
    } catch (IOException | InvalidPathException e) {
      super.setPermission(path, permission);
    }
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    File file = pathToFile(path);
    if (!file.exists()) {
      throw new FileNotFoundException("File " + path + " does not exist");
    }
    try {
      return new QuickFileStatus(
          Files.readAttributes(file.toPath(), BasicFileAttributes.class),
          blockSize,
          new Path(file.getPath()).makeQualified(getUri(), getWorkingDirectory()));
    } catch (IOException e) {
      return super.getFileStatus(path);
    }
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    return pathToFile(path).isFile()
        ? new FileStatus[] {getFileStatus(path)}
        : super.listStatus(path);
  }

  /** Hadoop gives {@code readlink} the path's text, so a path with a scheme is never a link. */
  @Override
  public FileStatus getFileLinkStatus(Path path) throws IOException {
    try {
      return path.toUri().getScheme() == null
              && Files.isSymbolicLink(new File(path.toString()).toPath())
          ? super.getFileLinkStatus(path)
          : getFileStatus(path);
    } catch (InvalidPathException e) {
      return super.getFileLinkStatus(path);
    }
  }
}
