package dev.skiff.it.fuzz;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import java.util.Arrays;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.SparkThrowable;

/** Failures, as the fuzzers compare and print them. */
public final class Errors {
  private Errors() {}

  /** The innermost of Spark's error classes, or else the class of the root cause. */
  public static String classOf(Throwable e) {
    return Throwables.getCausalChain(e).stream()
        .map(cause -> cause instanceof SparkThrowable known ? known.getCondition() : null)
        .filter(Objects::nonNull)
        .reduce((outer, inner) -> inner)
        .orElse(Throwables.getRootCause(e).getClass().getName());
  }

  /** The root cause, and where in Skiff it arose. */
  public static String describe(Throwable e) {
    Throwable root = Throwables.getRootCause(e);
    return StringUtils.abbreviate(StringUtils.substringBefore(root.toString(), "\n"), 300)
        + Arrays.stream(root.getStackTrace())
            .filter(frame -> frame.getClassName().matches("dev\\.skiff\\.(?!it\\.).*"))
            .limit(4)
            .map(frame -> "\n    at " + frame)
            .collect(joining());
  }
}
