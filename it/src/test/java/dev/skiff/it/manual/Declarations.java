package dev.skiff.it.manual;

import com.google.common.reflect.Reflection;
import dev.skiff.internal.plan.Reason;
import dev.skiff.internal.setting.Setting;
import dev.skiff.it.design.Layers;
import dev.skiff.it.design.Product;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.FieldUtils;

/** The manual's tables of what the code declares. */
final class Declarations {

  private Declarations() {}

  static String settings() {
    Markdown table = new Markdown("setting", "default", "meaning");
    Product.classes(any -> true).stream()
        .flatMap(type -> Stream.of(type.getDeclaredFields()))
        .filter(field -> Setting.class.isAssignableFrom(field.getType()))
        .map(Declarations::valueOf)
        .sorted(Comparator.comparing(Setting::key))
        .forEach(each -> table.row(Markdown.code(each.key()), each.byDefault(), each.meaning()));
    return table.toString();
  }

  static String reasons() {
    Markdown table = new Markdown("code", "why the query went to Spark");
    for (Reason.Code code : Reason.Code.values()) {
      table.row(Markdown.code(code.toString()), code.meaning());
    }
    return table.toString();
  }

  /** Each package with the first sentence of its description, the last layer first. */
  static String packages() {
    Map<String, Path> descriptions = new HashMap<>();
    Product.sources()
        .forEach(
            (name, file) -> {
              if (name.endsWith(".package-info")) {
                descriptions.put(Layers.shortName(Reflection.getPackageName(name)), file);
              }
            });
    Markdown table = new Markdown("layer", "package", "module", "job");
    for (int layer = Layers.ALL.size(); layer > 0; layer--) {
      for (String name : Layers.ALL.get(layer - 1)) {
        Path file = Objects.requireNonNull(descriptions.get(name), name);
        String module = Checkout.ROOT.relativize(file).getName(0).toString();
        table.row("" + layer, Markdown.code(name), module, firstSentence(Checkout.read(file)));
      }
    }
    return table.toString();
  }

  private static String firstSentence(String source) {
    return source
        .replaceAll("[\\s/*]+", " ")
        .replaceFirst("\\. .*", ".")
        .replaceAll("\\{@\\w+ (.*?)}", "`$1`")
        .strip();
  }

  private static Setting<?> valueOf(Field field) {
    try {
      return (Setting<?>) FieldUtils.readStaticField(field, true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
