package dev.skiff.it.design;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.reflect.Reflection;
import dev.skiff.it.manual.Checkout;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;

class PackagesTest {
  private static final Pattern COMMENT_OR_TEXT =
      Pattern.compile(
          "(?s)\"\"\".*?\"\"\"|\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'])'|/\\*.*?\\*/|//[^\n]*");

  /** Scala's own types, and the names that its compiler makes up, such as {@code MODULE$}. */
  private static final Pattern SCALA = Pattern.compile("\\bscala\\.\\w+|\\w*\\$\\w*");

  /** A line of jdeps' report, from one of Skiff's classes to another. */
  private static final Pattern USE =
      Pattern.compile("(?m)^\\s+(dev\\.skiff\\.\\S+)\\s+->\\s+(dev\\.skiff\\.\\S+)");

  @Test
  void everyPackageHasALayerAndADescription() {
    Set<String> names = Product.sources().keySet();
    Set<String> packages = new TreeSet<>();
    for (String name : names) {
      String home = Reflection.getPackageName(name);
      assertTrue(names.contains(home + ".package-info"), home + " has no package-info.java");
      packages.add(Layers.shortName(home));
    }
    assertEquals(
        Layers.ALL.stream().flatMap(List::stream).sorted().toList(),
        List.copyOf(packages),
        "Layers must name each package once");
  }

  @Test
  void dependenciesPointToEarlierLayers() {
    List<MatchResult> uses = USE.matcher(usesBetweenPackages()).results().toList();
    assertFalse(uses.isEmpty(), "jdeps reported nothing");
    assertEquals(
        List.of(),
        uses.stream()
            .filter(use -> layerOf(use.group(1)) <= layerOf(use.group(2)))
            .map(use -> use.group(1) + " uses " + use.group(2))
            .toList());
  }

  /** It reads sources, since a call that only passes a Scala value on names it in the bytecode. */
  @Test
  void scalaStaysInItsPackage() {
    List<String> strays = new ArrayList<>();
    Product.sources()
        .forEach(
            (name, file) -> {
              if (!name.startsWith("dev.skiff.internal.spark.")) {
                String code = COMMENT_OR_TEXT.matcher(Checkout.read(file)).replaceAll("");
                SCALA.matcher(code).results().forEach(use -> strays.add(name + ": " + use.group()));
              }
            });
    // Spark's interface for extensions is a Scala function that returns Unit.
    assertEquals(List.of("dev.skiff.SkiffExtensions: scala.runtime"), strays);
  }

  private static int layerOf(String className) {
    return Layers.of(Reflection.getPackageName(className));
  }

  private static String usesBetweenPackages() {
    List<String> arguments = new ArrayList<>(List.of("-verbose:class", "-filter:package"));
    arguments.addAll(Product.classPath());
    StringWriter report = new StringWriter();
    try (PrintWriter output = new PrintWriter(report)) {
      ToolProvider jdeps = ToolProvider.findFirst("jdeps").orElseThrow();
      assertEquals(
          0, jdeps.run(output, output, arguments.toArray(String[]::new)), report::toString);
    }
    return report.toString();
  }
}
