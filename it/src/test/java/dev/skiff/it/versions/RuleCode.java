package dev.skiff.it.versions;

import com.google.common.hash.Hashing;
import dev.skiff.internal.spark.reach.Fingerprints;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.lang3.StringUtils;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.ClassWriter;
import org.apache.xbean.asm9.commons.ClassRemapper;
import org.apache.xbean.asm9.commons.Remapper;
import org.apache.xbean.asm9.tree.AbstractInsnNode;
import org.apache.xbean.asm9.tree.ClassNode;
import org.apache.xbean.asm9.tree.FieldInsnNode;
import org.apache.xbean.asm9.tree.MethodInsnNode;

/** The rules and checks in one release's jars, under the names that {@link Fingerprints} uses. */
final class RuleCode {
  private static final String PLAN = "Lorg/apache/spark/sql/catalyst/plans/logical/LogicalPlan;";
  private static final String RULE = "catalyst.rules.Rule";
  private static final String LOOP = "catalyst.rules.RuleExecutor";
  private static final String NODE = "catalyst.trees.TreeNode";
  private static final String CHECKS = "catalyst.analysis.CheckAnalysis";
  private static final Pattern HELPER =
      Pattern.compile("catalyst\\.(analysis|optimizer|planning)\\.[^.]+");

  /** Scala numbers a file's closures in their order. */
  private static final Pattern NUMBER = Pattern.compile("\\$\\d+");

  /** By class name, with any last {@code $}. */
  private final NavigableMap<String, byte[]> files = new TreeMap<>();

  RuleCode(List<Path> jars) throws IOException {
    for (Path jar : jars) {
      try (ZipFile zip = new ZipFile(jar.toFile())) {
        for (ZipEntry entry : zip.stream().toList()) {
          String name =
              StringUtils.substringBetween(entry.getName(), "apache/spark/sql/", ".class");
          if (name != null) {
            files.put(name.replace('/', '.'), zip.getInputStream(entry).readAllBytes());
          }
        }
      }
    }
  }

  /** Returns what quick planning may skip or stand in for. */
  Set<String> subjects() {
    Set<String> subjects = new TreeSet<>(List.of(LOOP, CHECKS));
    for (String file : files.keySet()) {
      String name = Fingerprints.nameOf(file);
      if (!name.contains("$$") && (isBelow(name, RULE) || isFunction(file)) && takesPlan(file)) {
        subjects.add(name);
      }
    }
    return subjects;
  }

  /** Returns the classes that a rule inherits its work from or hands plans to, and so on. */
  Set<String> helpers(String rule) {
    Set<String> found = new TreeSet<>();
    Deque<String> pending = new ArrayDeque<>(List.of(rule));
    while (!pending.isEmpty()) {
      family(pending.pop())
          .flatMap(this::usedBy)
          .filter(name -> !name.equals(rule) && !name.startsWith(rule + "$"))
          .filter(name -> !isBelow(name, NODE) && !isBelow(name, LOOP) && !name.equals(RULE))
          .filter(found::add)
          .forEach(pending::add);
    }
    return found;
  }

  /** Returns what stays the same when other code moves a class's lines or numbers its closures. */
  List<String> instructions(String name) {
    return family(name).map(RuleCode::digest).sorted().toList();
  }

  private Stream<ClassNode> family(String name) {
    return files.subMap(name, name + "%").values().stream().map(RuleCode::parse);
  }

  private Stream<String> usedBy(ClassNode type) {
    List<String> used = new ArrayList<>();
    if (files.containsKey(nameOf(type.superName)) && isBelow(nameOf(type.superName), RULE)) {
      used.add(nameOf(type.superName));
    }
    for (var method : type.methods) {
      for (AbstractInsnNode step : method.instructions) {
        if (step instanceof FieldInsnNode field && isBelow(nameOf(field.owner), RULE)) {
          used.add(nameOf(field.owner));
        } else if (step instanceof MethodInsnNode call
            && (isBelow(nameOf(call.owner), RULE)
                || (HELPER.matcher(nameOf(call.owner)).matches()
                    && StringUtils.substringBefore(call.desc, ")").contains(PLAN)))) {
          used.add(nameOf(call.owner));
        }
      }
    }
    return used.stream().map(name -> StringUtils.substringBefore(name, "$$"));
  }

  private boolean takesPlan(String file) {
    ClassNode type = parse(files.get(file));
    return type.methods.stream()
            .anyMatch(method -> method.name.equals("apply") && method.desc.startsWith("(" + PLAN))
        || (files.containsKey(nameOf(type.superName)) && takesPlan(nameOf(type.superName)));
  }

  /** A check is a function of a plan. */
  private boolean isFunction(String file) {
    return List.of(new ClassReader(files.get(file)).getInterfaces()).contains("scala/Function1");
  }

  private boolean isBelow(String name, String above) {
    return name.equals(above)
        || Stream.of(name, name + "$")
            .filter(files::containsKey)
            .map(file -> nameOf(new ClassReader(files.get(file)).getSuperName()))
            .anyMatch(parent -> !parent.equals(name) && isBelow(parent, above));
  }

  private static String nameOf(String internalName) {
    return Fingerprints.nameOf(internalName.replace('/', '.'));
  }

  private static ClassNode parse(byte[] file) {
    ClassNode type = new ClassNode();
    new ClassReader(file).accept(type, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    return type;
  }

  private static String digest(ClassNode type) {
    // Scala's signature describes a whole file.
    type.visibleAnnotations = null;
    type.attrs = null;
    type.innerClasses.clear();
    ClassWriter bytes = new ClassWriter(0);
    type.accept(new ClassRemapper(bytes, new WithoutNumbers()));
    return Hashing.sha256().hashBytes(bytes.toByteArray()).toString();
  }

  @SuppressWarnings("deprecation") // Older releases have no other constructor.
  private static final class WithoutNumbers extends Remapper {
    @Override
    public String map(String name) {
      return NUMBER.matcher(name).replaceAll("");
    }

    @Override
    public String mapMethodName(String owner, String name, String descriptor) {
      return map(name);
    }

    @Override
    public String mapFieldName(String owner, String name, String descriptor) {
      return map(name);
    }
  }
}
