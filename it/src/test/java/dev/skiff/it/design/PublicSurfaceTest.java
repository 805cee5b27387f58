package dev.skiff.it.design;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.collect.Sets;
import com.google.common.reflect.TypeToken;
import dev.skiff.it.manual.Checkout;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Compares the classes of {@code dev.skiff} with a record of them, which has a line for each thing
 * that a user's code can rely on. A compatible change only ever adds lines.
 */
class PublicSurfaceTest {
  private static final Path RECORD = Path.of("router/public-surface.txt");

  private final Set<String> recorded =
      Checkout.read(RECORD)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .collect(Collectors.toCollection(TreeSet::new));
  private final Set<String> current = surface();

  @Test
  void nothingIsRemovedOrChanged() {
    assertEquals("", lines(Sets.difference(recorded, current)), "This breaks users' code");
  }

  @Test
  void additionsAreRecorded() {
    assertEquals("", lines(Sets.difference(current, recorded)), "Add these lines to " + RECORD);
  }

  private static String lines(Set<String> lines) {
    return lines.stream().map(line -> "\n" + line).collect(Collectors.joining());
  }

  static Set<String> surface() {
    Set<String> lines = new TreeSet<>();
    Product.classes("dev.skiff"::equals).forEach(type -> describe(type, lines));
    return lines;
  }

  private static void describe(Class<?> type, Set<String> lines) {
    if (!isVisible(type.getModifiers())) {
      return;
    }
    String prefix = type.getSimpleName() + ": ";
    lines.add(prefix + type.toGenericString().replace(" sealed", ""));
    TypeToken.of(type).getTypes().stream()
        .skip(1)
        .filter(parent -> parent.getRawType() != Object.class)
        .forEach(parent -> lines.add(prefix + "is a " + parent));
    Stream.<Member[]>of(
            type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
        .flatMap(Stream::of)
        .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
        .map(
            member ->
                member instanceof Field field
                    ? field.toGenericString()
                    : ((Executable) member).toGenericString())
        .forEach(member -> lines.add(prefix + member.replace(type.getName() + ".", "")));
    Stream.of(type.getDeclaredClasses()).forEach(nested -> describe(nested, lines));
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }
}
