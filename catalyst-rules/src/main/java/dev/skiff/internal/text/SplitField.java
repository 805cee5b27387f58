package dev.skiff.internal.text;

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
    int start = 0;
    int end = Bytes.find(string, delimiter, 0);
    for (int field = 0; index == LAST ? end >= 0 : field < index; field++) {
      if (end < 0) {
        return mustExist ? ASK_SPARK : null;
      }
      start = end + delimiter.numBytes();
      end = Bytes.find(string, delimiter, start);
    }
    byte[] bytes = new byte[(end < 0 || remainder ? string.numBytes() : end) - start];
    Bytes.copy(string, start, bytes.length, bytes, 0);
    UTF8String field = UTF8String.fromBytes(bytes);
    return Bytes.isValid(field) ? field : ASK_SPARK;
  }

  @Override
  public String describe(String subject) {
    return "split_field(" + subject + ", " + delimiter + ", " + index + ")";
  }
}
