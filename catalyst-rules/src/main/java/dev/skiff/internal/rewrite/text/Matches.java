package dev.skiff.internal.rewrite.text;

import java.nio.ByteOrder;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The places where a text occurs in a string, from left to right and not overlapping, found eight
 * bytes at a time. Valid UTF-8 occurs only at the boundaries of characters, even among invalid
 * bytes, so a match of bytes is a match of the decoded text.
 */
final class Matches {
  private static final long ONES = 0x0101010101010101L;
  private static final long LOW_BITS = 0x7F7F7F7F7F7F7F7FL;
  private static final boolean WORDS =
      Platform.unaligned() && ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;

  private final UTF8String string;
  private final UTF8String text;
  private final int span;
  private final int end;
  private final long firsts;
  private final long lasts;

  /** The offset of the current word, and a bit for each of its bytes that is still a candidate. */
  private int word = -Long.BYTES;

  private long candidates;
  private int earliest;

  Matches(UTF8String string, UTF8String text) {
    this.string = string;
    this.text = text;
    span = text.numBytes() - 1;
    end = string.numBytes() - span;
    firsts = ONES * (Platform.getByte(text.getBaseObject(), text.getBaseOffset()) & 0xFF);
    lasts = ONES * (Platform.getByte(text.getBaseObject(), text.getBaseOffset() + span) & 0xFF);
  }

  /** Returns the offset of the next match, or -1. */
  int next() {
    while (true) {
      while (candidates == 0) {
        if (end - word <= Long.BYTES) {
          return -1;
        }
        word += Long.BYTES;
        // The last word is read from further back, so as not to read past the string.
        int from = Math.max(0, Math.min(word, end - Long.BYTES));
        candidates = candidates(from) >>> (Byte.SIZE * (word - from));
      }
      int at = word + (Long.numberOfTrailingZeros(candidates) >>> 3);
      candidates &= candidates - 1;
      if (span == 0 || (at >= earliest && string.matchAt(text, at))) {
        earliest = at + span + 1;
        return at;
      }
    }
  }

  /** Sets the high bit of each byte at which the text's first and last bytes both match. */
  private long candidates(int from) {
    long differences = (read(from) ^ firsts) | (read(from + span) ^ lasts);
    long equal = ~(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
    return end >= Long.BYTES ? equal : equal & ~(-1L << (Byte.SIZE * end));
  }

  private long read(int from) {
    Object base = string.getBaseObject();
    long address = string.getBaseOffset() + from;
    if (WORDS && end >= Long.BYTES) {
      return Platform.getLong(base, address);
    }
    long bytes = 0;
    for (int i = Math.min(end, Long.BYTES) - 1; i >= 0; i--) {
      bytes = bytes << Byte.SIZE | (Platform.getByte(base, address + i) & 0xFF);
    }
    return bytes;
  }
}
