package dev.skiff.internal.python;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.version.PythonSide;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.catalyst.trees.Origin;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;
import py4j.Gateway;
import py4j.reflection.MethodInvoker;
import py4j.reflection.ReflectionEngine;

/**
 * Builds a column or a list that Python has described as {@code [method, target, circumstances,
 * arguments...]}. The circumstances are its origin, or on Spark 3.5 the settings at its line.
 */
final class Recipe {
  private static final int FIRST_ARGUMENT = 3;

  private final Gateway gateway;
  private @Nullable Origin ofLiterals;
  private @Nullable Object literalsCallSite;

  Recipe(Gateway gateway) {
    this.gateway = gateway;
  }

  /** Takes the name of a function and the user's line, or null. */
  static void setOrigin(@Nullable Object origin) {
    if (origin instanceof List<?> both) {
      PythonSide.setCallSite((String) both.get(0), (String) both.get(1));
    } else {
      PythonSide.clearCallSite();
    }
  }

  @Nullable Object build(@Nullable Object description) {
    if (description instanceof Map<?, ?> reference) {
      return held((String) Objects.requireNonNull(reference.get("id")), reference.get("recipe"));
    }
    if (!(description instanceof List<?> recipe)) {
      return description;
    }
    Object target = build(recipe.get(1));
    @Nullable Object[] arguments = new Object[recipe.size() - FIRST_ARGUMENT];
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = build(recipe.get(FIRST_ARGUMENT + i));
    }
    if (!(recipe.get(0) instanceof String name)) {
      return Scala.seq(Arrays.asList(arguments));
    }
    setOrigin(recipe.get(2));
    if (target == null && name.equals("lit") && !(arguments[0] instanceof Column)) {
      return literal(arguments[0], recipe.get(2));
    }
    // Py4J picks among the overloads, as it would for a call of its own.
    ReflectionEngine engine = gateway.getReflectionEngine();
    MethodInvoker method =
        target == null
            ? engine.getMethod(functions.class.getName(), name, arguments)
            : engine.getMethod(target, name, arguments);
    return recipe.get(2) instanceof String settings
        ? PythonSide.withColumnSettings(settings, () -> engine.invoke(target, method, arguments))
        : engine.invoke(target, method, arguments);
  }

  /** Threads that race to build an object all get the first. */
  private @Nullable Object held(String id, @Nullable Object recipe) {
    if (recipe != null && gateway.getObject(id) == null) {
      gateway.getBindings().putIfAbsent(id, build(recipe));
    }
    return gateway.getObject(id);
  }

  /** Spark takes a stack trace for each column, which for the literals of one line is the same. */
  private Column literal(@Nullable Object value, @Nullable Object callSite) {
    if (ofLiterals != null && Objects.equals(callSite, literalsCallSite)) {
      return CurrentOrigin.withOrigin(ofLiterals, () -> functions.lit(value));
    }
    Column first = functions.lit(value);
    ofLiterals = PythonSide.origin(first);
    literalsCallSite = callSite;
    return first;
  }
}
