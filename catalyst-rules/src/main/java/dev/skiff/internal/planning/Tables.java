package dev.skiff.internal.planning;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Reads the text files of this package. */
final class Tables {
  private Tables() {}

  /** Leaves out comments and blank lines. */
  static List<String> lines(String file) {
    try {
      List<String> lines =
          Resources.readLines(Resources.getResource(Tables.class, file), StandardCharsets.UTF_8);
      lines.removeIf(line -> line.isBlank() || line.startsWith("#"));
      return lines;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
