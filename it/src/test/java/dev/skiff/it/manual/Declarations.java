package dev.skiff.it.manual;

import com.google.common.reflect.Reflection;
import dev.skiff.internal.plan.Reason;
import dev.skiff.internal.setting.Setting;
import dev.skiff.internal.spark.reach.Reach;
import dev.skiff.it.design.Product;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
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

  static String reaches() {
    Markdown table = new Markdown("name", "what Skiff reaches", "without it");
    for (Reach reach : Reach.values()) {
      table.row(Markdown.code(reach.toString()), reach.target(), reach.loss());
    }
    return table.toString();
  }

  /** Each package with the first sentence of its description, module by module. */
  static String packages() {
    Markdown table = new Markdown("module", "package", "job");
    for (String module : Product.MODULES) {
      Map<String, Path> descriptions = new TreeMap<>();
      Product.sources()
          .forEach(
              (name, file) -> {
                if (name.endsWith(".package-info") && Product.moduleOf(file).equals(module)) {
                  descriptions.put(
                      Reflection.getPackageName(name).replace("dev.skiff.internal.", ""), file);
                }
              });
      descriptions.forEach(
          (name, file) ->
              table.row(module, Markdown.code(name), firstSentence(Checkout.read(file))));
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
