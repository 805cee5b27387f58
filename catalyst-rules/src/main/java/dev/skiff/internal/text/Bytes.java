package dev.skiff.internal.text;

import java.nio.ByteOrder;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Searches the bytes of a string, eight at a time. Valid UTF-8 is found only at the boundaries of
 * characters, even among invalid bytes, so a match of bytes is a match of the decoded text.
 */
final class Bytes {
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final boolean WORDS =
      Platform.unaligned() && ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;

  private Bytes() {}

  /** Returns the offset of the first match at or after {@code from}, or -1. */
  static int find(UTF8String string, UTF8String text, int from) {
    Object base = string.getBaseObject();
    long start = string.getBaseOffset();
    int span = text.numBytes() - 1;
    int end = string.numBytes() - span;
    byte first = text.getByte(0);
    long firsts = ONES * (first & 0xFF);
    long lasts = ONES * (text.getByte(span) & 0xFF);
    int at = from;
    for (; WORDS && at + Long.BYTES <= end; at += Long.BYTES) {
      // A byte of this word is zero where the text's first and last bytes both match.
      long word =
          (Platform.getLong(base, start + at) ^ firsts)
              | (Platform.getLong(base, start + at + span) ^ lasts);
      long zeros = ~(((word & ~HIGH_BITS) + ~HIGH_BITS) | word) & HIGH_BITS;
      for (; zeros != 0; zeros &= zeros - 1) {
        int candidate = at + (Long.numberOfTrailingZeros(zeros) >>> 3);
        if (span < 2 || string.matchAt(text, candidate)) {
          return candidate;
        }
      }
    }
    for (; at < end; at++) {
      if (Platform.getByte(base, start + at) == first && (span == 0 || string.matchAt(text, at))) {
        return at;
      }
    }
    return -1;
  }

  /** Whether decoding the string and encoding it again gives the same bytes. */
  static boolean isValid(UTF8String string) {
    Object base = string.getBaseObject();
    long at = string.getBaseOffset();
    long end = at + string.numBytes();
    long bits = 0;
    for (; WORDS && at + Long.BYTES <= end; at += Long.BYTES) {
      bits |= Platform.getLong(base, at);
    }
    for (; at < end; at++) {
      bits |= Platform.getByte(base, at);
    }
    return (bits & HIGH_BITS) == 0 || string.isValid();
  }

  static void copy(UTF8String string, int from, int length, byte[] target, int at) {
    Platform.copyMemory(
        string.getBaseObject(),
        string.getBaseOffset() + from,
        target,
        Platform.BYTE_ARRAY_OFFSET + (long) at,
        length);
  }
}
