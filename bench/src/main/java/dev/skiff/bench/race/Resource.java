package dev.skiff.bench.race;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Reads text from the class path. */
public final class Resource {
  private Resource() {}

  /** The resource of this name in the package of the class. */
  public static String text(Class<?> neighbour, String name) {
    try {
      return Resources.toString(Resources.getResource(neighbour, name), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
