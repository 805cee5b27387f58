package dev.skiff.internal.rewrite.text;

import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * One field of a split, counted from zero.
 *
 * @param remainder whether the split's limit makes this the last field
 * @param mustExist whether a missing field is an error, and not null
 */
public record SplitField(UTF8String delimiter, int index, boolean remainder, boolean mustExist)
    implements TextOperation {
  /** The index of the last field, however many there are. */
  public static final int LAST = -1;

  @Override
  public @Nullable Object apply(UTF8String string) {
    Matches delimiters = new Matches(string, delimiter);
    int start = 0;
    for (int field = 0; ; field++) {
      int end = delimiters.next();
      if (field == index || (end < 0 && index == LAST)) {
        return checked(Bytes.view(string, start, end < 0 || remainder ? string.numBytes() : end));
      } else if (end < 0) {
        return mustExist ? ASK_SPARK : null;
      }
      start = end + delimiter.numBytes();
    }
  }

  private static Object checked(UTF8String field) {
    return Bytes.isValid(field) ? field : ASK_SPARK;
  }

  @Override
  public String describe(String subject) {
    return "split_field(" + subject + ", " + delimiter + ", " + index + ")";
  }
}
