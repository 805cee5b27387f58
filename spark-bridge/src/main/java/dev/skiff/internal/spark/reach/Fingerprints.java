package dev.skiff.internal.spark.reach;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.execution.SparkOptimizer;
import org.jspecify.annotations.Nullable;

/**
 * Tells one build of a class in Spark SQL from another, by the checksums in its jar's directory, so
 * that no class file is read. A class counts together with its companion and all that is nested in
 * them. Its name is given without {@code org.apache.spark.sql.} and without a last {@code $}.
 */
public final class Fingerprints {
  private static final String PACKAGE = "org.apache.spark.sql.";
  private static final String FOLDER = PACKAGE.replace('.', '/');
  private static final String ENDING = ".class";

  private static final Pattern ANY_MODULE = Pattern.compile("/spark-[^/]*(?<!-tests)\\.jar$");

  /** Catalyst's jar and that of SQL. */
  private static final List<String> SPARKS_JARS =
      List.of(location(Analyzer.class), location(SparkOptimizer.class));

  private final Map<String, Integer> sums = new HashMap<>();

  /** For each name, the class that holds its code, which for an object ends in {@code $}. */
  private final Map<String, String> classes = new HashMap<>();

  private Fingerprints() {}

  public static Fingerprints of(List<Path> jars, Set<String> names) throws IOException {
    Fingerprints found = new Fingerprints();
    for (Path jar : jars) {
      try (ZipFile file = new ZipFile(jar.toFile())) {
        for (var entries = file.entries(); entries.hasMoreElements(); ) {
          found.add(entries.nextElement(), names);
        }
      }
    }
    return found;
  }

  /**
   * A class that is not loaded from Spark's own jars matches no build. Nor does any, if those are
   * not plain files.
   */
  public static Fingerprints ofRunningSpark(Set<String> names) {
    Fingerprints found;
    try {
      List<Path> jars = new ArrayList<>();
      for (String jar : Set.copyOf(SPARKS_JARS)) {
        jars.add(Path.of(new URI(jar)));
      }
      found = of(jars, names);
    } catch (IOException | URISyntaxException | RuntimeException unreadable) {
      found = new Fingerprints();
      for (String name : names) {
        if (load(name + "$") != null || load(name) != null) {
          found.sums.put(name, 0);
        }
      }
    }
    for (Map.Entry<String, String> each : found.classes.entrySet()) {
      Class<?> loaded = load(each.getValue());
      if (loaded == null || !isFromSparksJars(loaded)) {
        found.sums.put(each.getKey(), -1);
      }
    }
    return found;
  }

  private void add(ZipEntry entry, Set<String> names) {
    String file = entry.getName();
    if (!file.startsWith(FOLDER) || !file.endsWith(ENDING)) {
      return;
    }
    String type =
        file.substring(FOLDER.length(), file.length() - ENDING.length()).replace('/', '.');
    for (int end = type.length(); end > 0; end = type.lastIndexOf('$', end - 1)) {
      String name = type.substring(0, end);
      if (names.contains(name)) {
        sums.put(name, sums.getOrDefault(name, 0) + (int) entry.getCrc());
        if (end == type.length()) {
          classes.putIfAbsent(name, type);
        } else if (end == type.length() - 1) {
          classes.put(name, type);
        }
      }
    }
  }

  public boolean has(String name) {
    return sums.containsKey(name);
  }

  /** Returns one fingerprint of several classes, of which some may be absent. */
  public String of(List<String> names) {
    int all = 0;
    for (String name : names) {
      all = 31 * all + sums.getOrDefault(name, 0);
    }
    return Integer.toHexString(all);
  }

  public static String nameOf(String className) {
    return className.substring(
        className.startsWith(PACKAGE) ? PACKAGE.length() : 0,
        className.length() - (className.endsWith("$") ? 1 : 0));
  }

  /** Other projects put their classes in Spark's packages too. */
  public static boolean isFromSparksJars(Class<?> type) {
    return type.getName().startsWith(PACKAGE) && SPARKS_JARS.contains(location(type));
  }

  /** As {@link #isFromSparksJars}, for any of Spark's modules. */
  public static boolean isShippedWithSpark(Class<?> type) {
    return type.getName().startsWith("org.apache.spark.")
        && (SPARKS_JARS.contains(location(type)) || ANY_MODULE.matcher(location(type)).find());
  }

  private static String location(Class<?> type) {
    CodeSource source = type.getProtectionDomain().getCodeSource();
    URL location = source == null ? null : source.getLocation();
    return location == null ? "" : location.toString();
  }

  private static @Nullable Class<?> load(String name) {
    try {
      return Class.forName(PACKAGE + name, false, Analyzer.class.getClassLoader());
    } catch (ClassNotFoundException | LinkageError e) {
      return null;
    }
  }
}
