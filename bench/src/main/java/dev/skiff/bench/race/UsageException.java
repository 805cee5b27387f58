package dev.skiff.bench.race;

import java.util.function.Function;

/** A mistake on the command line, shown as one message and no stack trace. */
public final class UsageException extends RuntimeException {
  public UsageException(String message) {
    super(message);
  }

  /** Parses an argument, or fails with a message that says what was expected. */
  public static <T> T parse(String argument, String expected, Function<String, T> parser) {
    try {
      return parser.apply(argument);
    } catch (IllegalArgumentException e) {
      throw new UsageException("Expected " + expected + ", but got '" + argument + "'.");
    }
  }
}
