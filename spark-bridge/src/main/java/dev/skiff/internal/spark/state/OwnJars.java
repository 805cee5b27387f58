package dev.skiff.internal.spark.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.spark.package$;

/**
 * Tells whether a JVM has loaded a class from the user's own jars or folders. Nothing can put the
 * static fields of such a class back, nor close what they hold.
 */
final class OwnJars {
  /**
   * Delta Lake drops what it has cached of a table once that context has stopped. The other is
   * Guava, which Spark 3.5 ships without naming it.
   */
  private static final Pattern HARMLESS =
      Pattern.compile(
          "(io\\.delta_)?delta-(spark|storage|kernel)[-_].*\\.jar|hadoop-shaded-guava-.*");

  private static final Pattern DEPENDENCY = Pattern.compile("\\s[\\w.-]++:([\\w.-]++):\\w++:");

  private final Map<Path, Set<String>> packages = new HashMap<>();
  private final List<Path> classPath = new ArrayList<>();

  /** Users put jars in Spark's folder too. Each of Spark's own lists those that it ships with. */
  OwnJars() throws IOException, URISyntaxException {
    Set<String> shipped = new HashSet<>();
    for (String entry :
        Splitter.on(File.pathSeparator).split(System.getProperty("java.class.path"))) {
      Path path = Path.of(entry).toAbsolutePath();
      String name = path.toFile().getName();
      if (name.startsWith("spark-") && name.endsWith(package$.MODULE$.SPARK_VERSION() + ".jar")) {
        shipped.addAll(dependencies(path));
      } else {
        classPath.add(path);
      }
    }
    classPath.removeIf(path -> shipped.contains(withoutVersion(path.toFile().getName())));
    Path skiff = Path.of(getClass().getProtectionDomain().getCodeSource().getLocation().toURI());
    classPath.removeIf(path -> skiff.toFile().getName().equals(path.toFile().getName()));
  }

  /** Returns a jar or folder of which this loader, or one above it, has used a package. */
  Optional<Path> usedBy(ClassLoader lowest) throws IOException, URISyntaxException {
    for (ClassLoader loader = lowest; loader != null; loader = loader.getParent()) {
      List<Path> entries =
          new ArrayList<>(loader == ClassLoader.getSystemClassLoader() ? classPath : List.of());
      for (URL url : loader instanceof URLClassLoader urls ? urls.getURLs() : new URL[0]) {
        entries.add(Path.of(url.toURI()));
      }
      for (Path entry : entries) {
        for (String name : packagesOf(entry)) {
          if (loader.getDefinedPackage(name) != null) {
            return Optional.of(entry);
          }
        }
      }
    }
    return Optional.empty();
  }

  private Set<String> packagesOf(Path entry) throws IOException {
    if (!Files.exists(entry) || HARMLESS.matcher(entry.toFile().getName()).matches()) {
      return Set.of();
    } else if (Files.isDirectory(entry)) {
      try (Stream<Path> files = Files.walk(entry, FileVisitOption.FOLLOW_LINKS)) {
        return packagesOf(files.map(file -> entry.relativize(file).toString()));
      }
    } else if (!packages.containsKey(entry)) {
      try (ZipFile jar = new ZipFile(entry.toFile())) {
        packages.put(entry, packagesOf(jar.stream().map(ZipEntry::getName)));
      }
    }
    return packages.getOrDefault(entry, Set.of());
  }

  private static Set<String> packagesOf(Stream<String> files) {
    return files
        .filter(file -> file.endsWith(".class") && !file.equals("module-info.class"))
        .map(file -> file.substring(0, Math.max(0, file.lastIndexOf('/'))).replace('/', '.'))
        .collect(Collectors.toSet());
  }

  private static List<String> dependencies(Path sparksJar) throws IOException {
    try (ZipFile jar = new ZipFile(sparksJar.toFile())) {
      ZipEntry list = jar.getEntry("META-INF/DEPENDENCIES");
      String text = list == null ? "" : new String(jar.getInputStream(list).readAllBytes(), UTF_8);
      return DEPENDENCY.matcher(text).results().map(each -> withoutVersion(each.group(1))).toList();
    }
  }

  private static String withoutVersion(String name) {
    return name.replaceFirst("-\\d.*", "");
  }
}
