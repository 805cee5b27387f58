package dev.skiff.it.versions;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.tree.ClassNode;
import org.apache.xbean.asm9.tree.MethodNode;

/** The classes of a class path and of the JDK, read without being loaded. */
final class ClassIndex {
  private final ClassLoader files;
  private final Map<String, Optional<ClassNode>> read = new HashMap<>();

  ClassIndex(List<Path> classPath) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path entry : classPath) {
      urls.add(entry.toUri().toURL());
    }
    files = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  String text(String resource) {
    try {
      return Resources.toString(files.getResource(resource), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String sparkVersion() {
    return StringUtils.substringBetween(text("spark-version-info.properties"), "version=", "\n");
  }

  Optional<ClassNode> find(String name) {
    return read.computeIfAbsent(name, this::parse);
  }

  private Optional<ClassNode> parse(String name) {
    try (InputStream bytes = files.getResourceAsStream(name + ".class")) {
      if (bytes == null) {
        return Optional.empty();
      }
      ClassNode type = new ClassNode();
      // The names of a node's fields are constants in its code.
      boolean withCode = name.startsWith("dev/skiff/") || name.startsWith("org/apache/spark/sql/");
      new ClassReader(bytes).accept(type, withCode ? 0 : ClassReader.SKIP_CODE);
      return Optional.of(type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a class, its superclasses and then its interfaces, as the JVM searches them. */
  List<ClassNode> lineage(ClassNode type) {
    List<ClassNode> all = new ArrayList<>();
    for (Optional<ClassNode> next = Optional.of(type);
        next.isPresent();
        next = Optional.ofNullable(next.get().superName).flatMap(this::find)) {
      all.add(next.get());
    }
    for (int i = 0; i < all.size(); i++) {
      for (String name : all.get(i).interfaces) {
        find(name).filter(found -> !all.contains(found)).ifPresent(all::add);
      }
    }
    return all;
  }

  /** Returns every declaration of a method in these classes. */
  static Stream<MethodNode> declarations(List<ClassNode> types, String name, String descriptor) {
    return types.stream()
        .flatMap(type -> type.methods.stream())
        .filter(method -> method.name.equals(name) && method.desc.equals(descriptor));
  }
}
