package dev.skiff.it.versions;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.apache.xbean.asm9.Handle;
import org.apache.xbean.asm9.Opcodes;
import org.apache.xbean.asm9.Type;
import org.apache.xbean.asm9.tree.AbstractInsnNode;
import org.apache.xbean.asm9.tree.ClassNode;
import org.apache.xbean.asm9.tree.FieldInsnNode;
import org.apache.xbean.asm9.tree.InvokeDynamicInsnNode;
import org.apache.xbean.asm9.tree.LdcInsnNode;
import org.apache.xbean.asm9.tree.MethodInsnNode;
import org.apache.xbean.asm9.tree.MethodNode;
import org.apache.xbean.asm9.tree.TypeInsnNode;

/**
 * Finds what would fail to link if a jar ran on another Spark than the one it was compiled against:
 * a missing class or member, an abstract method left open, or an override that Spark no longer
 * calls.
 */
public final class Linkage {
  private static final String SHIMS = "dev/skiff/internal/spark/version/Spark";

  private final String shim;
  private final ClassIndex compiled;
  private final ClassIndex running;
  private final Set<String> problems = new TreeSet<>();

  private Linkage(ClassIndex compiled, ClassIndex running) {
    this.compiled = compiled;
    this.running = running;
    shim = SHIMS + running.sparkVersion().substring(0, 3).replace(".", "");
  }

  /** Checks the jar and the Spark that {@code bin/launch} names. */
  public static void main(String[] arguments) throws IOException {
    Path jar = Path.of(System.getProperty("skiff.jar"));
    String spark = System.getProperty("skiff.spark.jars");
    Linkage linkage =
        new Linkage(index(jar, System.getProperty("skiff.built.on")), index(jar, spark));
    List<String> classes = classesOf(jar).stream().filter(linkage::isLoaded).toList();
    classes.forEach(linkage::check);
    KnownNodes.missing(linkage.running, classes)
        .forEach(line -> linkage.problems.add("known-nodes.txt lacks: " + line));
    linkage.problems.forEach(System.out::println);
    System.out.printf(
        "%d classes, %d problems on %s%n", classes.size(), linkage.problems.size(), spark);
    System.exit(linkage.problems.isEmpty() ? 0 : 1);
  }

  private static ClassIndex index(Path jar, String classPathFile) throws IOException {
    String[] entries =
        Files.readString(Path.of(classPathFile)).strip().split(File.pathSeparator, -1);
    return new ClassIndex(Stream.concat(Stream.of(jar), Stream.of(entries).map(Path::of)).toList());
  }

  private static List<String> classesOf(Path jar) throws IOException {
    try (JarFile file = new JarFile(jar.toFile())) {
      return file.stream()
          .map(JarEntry::getName)
          .filter(name -> name.endsWith(".class") && !name.contains("/bundled/"))
          .map(name -> name.substring(0, name.length() - ".class".length()))
          .toList();
    }
  }

  /** A shim never runs on a release before its own. */
  private boolean isLoaded(String name) {
    return !name.matches(SHIMS + "\\d.*") || name.compareTo(shim) <= 0;
  }

  /** A shim's method never runs on a release whose own shim overrides it. */
  private boolean isReplaced(ClassNode type, MethodNode method) {
    List<ClassNode> shims = running.lineage(running.find(shim).orElseThrow());
    int position = shims.indexOf(type);
    return position > 0
        && ClassIndex.declarations(shims.subList(0, position), method.name, method.desc)
            .anyMatch(each -> !each.name.equals("<init>") && isVirtual(each));
  }

  private void check(String name) {
    ClassNode type = running.find(name).orElseThrow();
    requireClass(type, type.superName);
    type.interfaces.forEach(each -> requireClass(type, each));
    type.fields.forEach(field -> requireType(type, Type.getType(field.desc)));
    for (MethodNode method : type.methods) {
      if (isReplaced(type, method)) {
        continue;
      }
      requireType(type, Type.getType(method.desc));
      method.tryCatchBlocks.stream()
          .filter(block -> block.type != null)
          .forEach(block -> requireClass(type, block.type));
      method.instructions.forEach(instruction -> check(type, instruction));
      checkOverride(type, method);
    }
    if (!has(type.access, Opcodes.ACC_ABSTRACT)) {
      checkComplete(type);
    }
  }

  private void check(ClassNode user, AbstractInsnNode instruction) {
    if (instruction instanceof TypeInsnNode use) {
      requireType(user, Type.getObjectType(use.desc));
    } else if (instruction instanceof LdcInsnNode constant
        && constant.cst instanceof Type literal) {
      requireType(user, literal);
    } else if (instruction instanceof FieldInsnNode field) {
      requireField(user, field);
    } else if (instruction instanceof MethodInsnNode call) {
      boolean isStatic = call.getOpcode() == Opcodes.INVOKESTATIC;
      requireMethod(user, call.owner, call.name, call.desc, call.itf, isStatic);
    } else if (instruction instanceof InvokeDynamicInsnNode lambda) {
      requireType(user, Type.getType(lambda.desc));
      for (Object argument : lambda.bsmArgs) {
        if (argument instanceof Handle target && target.getTag() >= Opcodes.H_INVOKEVIRTUAL) {
          boolean isStatic = target.getTag() == Opcodes.H_INVOKESTATIC;
          requireMethod(
              user,
              target.getOwner(),
              target.getName(),
              target.getDesc(),
              target.isInterface(),
              isStatic);
        }
      }
    }
  }

  private void requireType(ClassNode user, Type type) {
    if (type.getSort() == Type.METHOD) {
      Stream.of(type.getArgumentTypes()).forEach(argument -> requireType(user, argument));
      requireType(user, type.getReturnType());
    } else if (type.getSort() == Type.ARRAY) {
      requireType(user, type.getElementType());
    } else if (type.getSort() == Type.OBJECT) {
      requireClass(user, type.getInternalName());
    }
  }

  private Optional<ClassNode> requireClass(ClassNode user, String name) {
    Optional<ClassNode> found = running.find(name);
    if (found.isEmpty()) {
      report(user, "uses the missing class " + name);
    }
    return found;
  }

  private void requireField(ClassNode user, FieldInsnNode use) {
    requireClass(user, use.owner)
        .filter(
            owner ->
                running.lineage(owner).stream()
                    .flatMap(type -> type.fields.stream())
                    .noneMatch(field -> field.name.equals(use.name) && field.desc.equals(use.desc)))
        .ifPresent(owner -> report(user, "uses the missing field " + use.owner + "." + use.name));
  }

  private void requireMethod(
      ClassNode user,
      String owner,
      String name,
      String descriptor,
      boolean inInterface,
      boolean isStatic) {
    // Neither an array nor a handle declares the methods that can be called on it.
    if (owner.startsWith("[") || owner.startsWith("java/")) {
      return;
    }
    ClassNode type = requireClass(user, owner).orElse(null);
    if (type != null
        && (has(type.access, Opcodes.ACC_INTERFACE) != inInterface
            || ClassIndex.declarations(
                    name.equals("<init>") ? List.of(type) : running.lineage(type), name, descriptor)
                .noneMatch(
                    method ->
                        has(method.access, Opcodes.ACC_STATIC) == isStatic
                            && (owner.startsWith("dev/skiff/")
                                || !has(method.access, Opcodes.ACC_PRIVATE))))) {
      report(user, "calls the missing " + owner + "." + name + descriptor);
    }
  }

  private void checkOverride(ClassNode type, MethodNode method) {
    if (method.name.startsWith("<") || !isVirtual(method)) {
      return;
    }
    List<MethodNode> before = overridden(compiled, type.name, method);
    List<MethodNode> now = overridden(running, type.name, method);
    if (!before.isEmpty() && now.isEmpty()) {
      report(type, "no longer overrides " + method.name + method.desc);
    } else if (now.stream().anyMatch(each -> has(each.access, Opcodes.ACC_FINAL))) {
      report(type, "overrides the final " + method.name + method.desc);
    } else if (before.isEmpty() && !now.isEmpty()) {
      report(type, "overrides by accident " + method.name + method.desc);
    }
  }

  private static List<MethodNode> overridden(ClassIndex index, String name, MethodNode method) {
    List<ClassNode> lineage = index.lineage(index.find(name).orElseThrow());
    return ClassIndex.declarations(lineage.subList(1, lineage.size()), method.name, method.desc)
        .filter(Linkage::isVirtual)
        .toList();
  }

  private void checkComplete(ClassNode type) {
    List<ClassNode> lineage = running.lineage(type);
    for (ClassNode above : lineage) {
      for (MethodNode method : above.methods) {
        // A trait reaches its superclass through these, from methods that Skiff's classes override.
        if (has(method.access, Opcodes.ACC_ABSTRACT)
            && !method.name.contains("$$super$")
            && ClassIndex.declarations(lineage, method.name, method.desc)
                .allMatch(each -> has(each.access, Opcodes.ACC_ABSTRACT))) {
          report(type, "leaves abstract " + above.name + "." + method.name + method.desc);
        }
      }
    }
  }

  private static boolean isVirtual(MethodNode method) {
    return !has(method.access, Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE);
  }

  private static boolean has(int access, int flags) {
    return (access & flags) != 0;
  }

  private void report(ClassNode type, String problem) {
    problems.add(type.name + " " + problem);
  }
}
