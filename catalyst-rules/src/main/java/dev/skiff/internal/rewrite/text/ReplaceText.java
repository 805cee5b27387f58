package dev.skiff.internal.rewrite.text;

import java.util.Arrays;
import org.apache.spark.unsafe.types.UTF8String;

/** Replaces every match of a text, from left to right. */
public record ReplaceText(UTF8String text, UTF8String replacement) implements TextOperation {
  private static final int MOST_BYTES = 1 << 30;

  @Override
  public Object apply(UTF8String string) {
    if (string.numBytes() > MOST_BYTES || !Bytes.isValid(string)) {
      return ASK_SPARK;
    }
    int growth = Math.max(0, replacement.numBytes() - text.numBytes());
    Matches matches = new Matches(string, text);
    byte[] result = null;
    int length = 0;
    int from = 0;
    for (int at = matches.next(); at >= 0; at = matches.next()) {
      long needed = (long) length + string.numBytes() - from + growth;
      if (needed > MOST_BYTES) {
        return ASK_SPARK;
      } else if (result == null || needed > result.length) {
        int size = (int) (growth == 0 ? needed : needed + needed / 2);
        result = result == null ? new byte[size] : Arrays.copyOf(result, size);
      }
      length = Bytes.copy(string, from, at, result, length);
      length = Bytes.copy(replacement, 0, replacement.numBytes(), result, length);
      from = at + text.numBytes();
    }
    return result == null
        ? string
        : UTF8String.fromBytes(
            result, 0, Bytes.copy(string, from, string.numBytes(), result, length));
  }

  @Override
  public String describe(String subject) {
    return "replace_text(" + subject + ", " + text + ", " + replacement + ")";
  }
}
