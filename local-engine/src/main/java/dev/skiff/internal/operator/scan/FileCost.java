package dev.skiff.internal.operator.scan;

import com.google.common.io.Files;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;

/**
 * What reading some files amounts to.
 *
 * @param bytes their size once they are decompressed
 * @param total that and the work of opening them, in bytes that take as long
 */
public record FileCost(double bytes, double total) {
  /**
   * Opening a file takes about as long as reading this many bytes. The first few are free, so that
   * a low limit means what it says.
   */
  private static final long BYTES_PER_FILE = 16 << 10;

  private static final int FREE_FILES = 32;

  /** How much a compressed text file is taken to grow. */
  private static final int TEXT_EXPANSION = 5;

  private static final Set<String> COMPRESSED =
      Set.of("gz", "bz2", "deflate", "snappy", "lz4", "zst", "zstd");

  public static FileCost of(List<FileStatus> files) {
    double bytes = 0;
    for (FileStatus file : files) {
      bytes += (double) decompressed(file.getPath(), file.getLen());
    }
    return of(bytes, files.size());
  }

  public static boolean isCompressed(org.apache.hadoop.fs.Path file) {
    return COMPRESSED.contains(Files.getFileExtension(file.getName()));
  }

  static long decompressed(org.apache.hadoop.fs.Path file, long bytes) {
    return isCompressed(file) ? TEXT_EXPANSION * bytes : bytes;
  }

  public static FileCost of(double bytes, long files) {
    return new FileCost(bytes, bytes + Math.max(0, files - FREE_FILES) * BYTES_PER_FILE);
  }
}
