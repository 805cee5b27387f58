package dev.skiff.internal.udf.jvm;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.skiff.internal.rewrite.text.Bytes;
import java.util.Locale;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The JVM's own operations, for generated code to call. Null means that the function must run. */
public final class Runtimes {
  private Runtimes() {}

  public static double divide(double dividend, double divisor) {
    return dividend / divisor;
  }

  public static double remainder(double dividend, double divisor) {
    return dividend % divisor;
  }

  /** Returns what decoding the bytes and encoding them again gives. */
  public static UTF8String decoded(UTF8String string) {
    return Bytes.isValid(string) ? string : UTF8String.fromString(string.toString());
  }

  public static int length(UTF8String string) {
    return string.toString().length();
  }

  public static int hashCode(UTF8String string) {
    return string.toString().hashCode();
  }

  public static UTF8String trim(UTF8String string) {
    return UTF8String.fromString(string.toString().trim());
  }

  public static UTF8String toUpperCase(UTF8String string) {
    return UTF8String.fromString(string.toString().toUpperCase(Locale.getDefault()));
  }

  public static UTF8String toLowerCase(UTF8String string) {
    return UTF8String.fromString(string.toString().toLowerCase(Locale.getDefault()));
  }

  public static boolean equalsIgnoreCase(UTF8String string, UTF8String other) {
    return string.toString().equalsIgnoreCase(other.toString());
  }

  public static int compareTo(UTF8String string, UTF8String other) {
    return string.toString().compareTo(other.toString());
  }

  public static int indexOf(UTF8String string, UTF8String part) {
    return string.toString().indexOf(part.toString());
  }

  public static @Nullable UTF8String replace(
      UTF8String string, UTF8String old, UTF8String replacement) {
    return old.numBytes() == 0
        ? null
        : UTF8String.fromString(string.toString().replace(old.toString(), replacement.toString()));
  }

  public static @Nullable Integer charAt(UTF8String string, int index) {
    String text = string.toString();
    return index >= 0 && index < text.length() ? (int) text.charAt(index) : null;
  }

  public static @Nullable UTF8String substring(UTF8String string, int from) {
    return substring(string, from, length(string));
  }

  public static @Nullable UTF8String substring(UTF8String string, int from, int to) {
    String text = string.toString();
    return from >= 0
            && from <= to
            && to <= text.length()
            && isBoundary(text, from)
            && isBoundary(text, to)
        ? UTF8String.fromString(text.substring(from, to))
        : null;
  }

  private static boolean isBoundary(String text, int index) {
    return index == text.length() || !Character.isLowSurrogate(text.charAt(index));
  }

  public static @Nullable Integer parseInt(UTF8String string) {
    return Ints.tryParse(string.toString());
  }

  public static @Nullable Long parseLong(UTF8String string) {
    return Longs.tryParse(string.toString());
  }

  public static @Nullable Double parseDouble(UTF8String string) {
    return Doubles.tryParse(string.toString());
  }
}
