package dev.skiff.internal.text;

import org.apache.spark.unsafe.types.UTF8String;

/** Replaces every match of a text, from left to right. */
public record ReplaceText(UTF8String text, UTF8String replacement) implements TextOperation {
  @Override
  public Object apply(UTF8String string) {
    int growth = replacement.numBytes() - text.numBytes();
    long most = string.numBytes() + (growth > 0 ? (long) growth * matches(string) : 0);
    if (most > Integer.MAX_VALUE / 2 || !Bytes.isValid(string)) {
      return ASK_SPARK;
    }
    byte[] result = new byte[(int) most];
    int length = 0;
    int from = 0;
    for (int at = Bytes.find(string, text, 0); at >= 0; at = Bytes.find(string, text, from)) {
      Bytes.copy(string, from, at - from, result, length);
      length += at - from;
      Bytes.copy(replacement, 0, replacement.numBytes(), result, length);
      length += replacement.numBytes();
      from = at + text.numBytes();
    }
    Bytes.copy(string, from, string.numBytes() - from, result, length);
    return UTF8String.fromBytes(result, 0, length + string.numBytes() - from);
  }

  private int matches(UTF8String string) {
    int count = 0;
    int at = Bytes.find(string, text, 0);
    for (; at >= 0; count++) {
      at = Bytes.find(string, text, at + text.numBytes());
    }
    return count;
  }

  @Override
  public String describe(String subject) {
    return "replace_text(" + subject + ", " + text + ", " + replacement + ")";
  }
}
