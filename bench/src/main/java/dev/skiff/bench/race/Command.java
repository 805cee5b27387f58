package dev.skiff.bench.race;

import com.google.common.base.Preconditions;
import java.util.function.BooleanSupplier;

/** What the scripts in bin/ have in common: exit statuses and numeric arguments. */
public final class Command {
  private Command() {}

  /** Exits with 0 if the answers agreed, 1 if they did not, and 2 for a mistaken argument. */
  public static void exitAfter(BooleanSupplier answersAgree) {
    try {
      System.exit(answersAgree.getAsBoolean() ? 0 : 1);
    } catch (UsageException e) {
      System.err.println(e.getMessage());
      System.exit(2);
    }
  }

  /** Parses a whole number between the bounds, both included. */
  public static int integer(String argument, String meaning, int least, int most) {
    return UsageException.parse(
        argument,
        "%s from %d to %d".formatted(meaning, least, most),
        text -> {
          int value = Integer.parseInt(text);
          Preconditions.checkArgument(least <= value && value <= most);
          return value;
        });
  }
}
