package dev.skiff.bench.race;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;

/** Generated data, kept between runs under the folder that the property skiff.data names. */
public final class DataFolder {
  private DataFolder() {}

  public static Path root() {
    return Path.of(System.getProperty("skiff.data", "target/data")).toAbsolutePath();
  }

  /** The named folder, which the writer fills unless an earlier run finished doing so. */
  public static Path generated(String name, Consumer<Path> writer) {
    Path folder = root().resolve(name);
    if (Files.exists(folder)) {
      return folder;
    }
    System.err.println("Generating " + folder);
    Path unfinished = root().resolve(name + ".unfinished");
    try {
      FileUtils.deleteDirectory(unfinished.toFile());
      writer.accept(unfinished);
      return Files.move(unfinished, folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
