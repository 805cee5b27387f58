package dev.skiff.it.design;

import com.google.common.reflect.Reflection;
import dev.skiff.LocalFrame;
import dev.skiff.Skiff;
import dev.skiff.internal.optimizer.Rewrites;
import dev.skiff.internal.runtime.LocalRuntime;
import dev.skiff.internal.setting.Setting;
import dev.skiff.it.manual.Checkout;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Skiff's main code, as sources and as classes. */
public final class Product {
  /** Each may use those before it. */
  public static final List<String> MODULES =
      List.of("spark-bridge", "catalyst-rules", "local-engine", "local-runtime", "router");

  private Product() {}

  /**
   * Returns each source file of skiff.jar under its class's name, such as {@code dev.skiff.Skiff}.
   */
  public static Map<String, Path> sources() {
    Map<String, Path> sources = new TreeMap<>();
    for (String module : MODULES) {
      Path main = Checkout.ROOT.resolve(module + "/src/main");
      for (Path file : Checkout.files(module + "/src/main", ".java")) {
        Path path = main.relativize(file);
        if (!path.startsWith("spark-3.5")) {
          String name = path.subpath(1, path.getNameCount()).toString();
          sources.put(name.replaceFirst("\\.java$", "").replace(File.separatorChar, '.'), file);
        }
      }
    }
    return sources;
  }

  public static String moduleOf(Path file) {
    return Checkout.ROOT.relativize(file).getName(0).toString();
  }

  /** Returns the top-level classes under a package, without initialising them. */
  public static List<Class<?>> classes(Predicate<String> packages) {
    return sources().keySet().stream()
        .filter(name -> packages.test(Reflection.getPackageName(name)))
        .filter(name -> !name.endsWith("package-info"))
        .<Class<?>>map(Product::load)
        .toList();
  }

  /** Returns the jars or folders of the classes. */
  static List<String> classPath() {
    return Stream.of(
            Setting.class, Rewrites.class, LocalFrame.class, LocalRuntime.class, Skiff.class)
        .map(type -> Checkout.location(type).toString())
        .distinct()
        .toList();
  }

  private static Class<?> load(String name) {
    try {
      return Class.forName(name, false, Product.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(name + " has not been compiled", e);
    }
  }
}
