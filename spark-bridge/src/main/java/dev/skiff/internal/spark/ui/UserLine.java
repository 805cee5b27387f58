package dev.skiff.internal.spark.ui;

import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.CallSite;
import org.jspecify.annotations.Nullable;

/** The line of the user's program that has started a query. */
public final class UserLine {
  private static final Pattern LIBRARY =
      Pattern.compile(
          "(org\\.apache\\.spark|io\\.delta|scala|java|jdk|sun|com\\.google|dev\\.skiff\\.internal)\\.|dev\\.skiff\\.Skiff$");

  private static final ThreadLocal<@Nullable String> OF_PYTHON = new ThreadLocal<>();

  private final @Nullable String given;

  /** Taking a stack is cheap. Reading it waits until somebody asks. */
  private final @Nullable Throwable stack;

  public UserLine(SparkSession session) {
    String python = OF_PYTHON.get();
    given =
        python != null ? python : session.sparkContext().getLocalProperty(CallSite.SHORT_FORM());
    stack = given == null ? new Throwable() : null;
  }

  /** Tells which line of Python this thread is working for, or that it no longer is. */
  public static void setPython(@Nullable String line) {
    OF_PYTHON.set(line);
  }

  /** Returns nothing if the caller is in another process, and has not said where. */
  public Optional<String> text() {
    return stack == null
        ? Optional.ofNullable(given)
        : Stream.of(stack.getStackTrace())
            .filter(frame -> !LIBRARY.matcher(frame.getClassName()).lookingAt())
            .findFirst()
            .filter(frame -> !frame.getClassName().startsWith("py4j."))
            .map(frame -> frame.getFileName() + ":" + frame.getLineNumber());
  }
}
