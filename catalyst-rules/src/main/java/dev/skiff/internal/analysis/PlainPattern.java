package dev.skiff.internal.analysis;

import dev.skiff.internal.spark.Values;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A regular expression that matches one fixed text, perhaps only at an end of the string. */
public record PlainPattern(UTF8String text, boolean atStart, boolean atEnd)
    implements Serializable {
  private static final String SPECIAL = "\\^$.|?*+()[]{}";

  /** Java's search skips ahead by up to the text's length, and so catches up on long texts. */
  private static final int MOST_BYTES = 64;

  /** Returns null unless the expression is a constant pattern of that kind, and not empty. */
  public static @Nullable PlainPattern of(Expression pattern) {
    if (!(pattern instanceof Literal literal && literal.value() instanceof UTF8String source)
        || !Values.isPlainString(literal.dataType())) {
      return null;
    }
    String regex = source.toString();
    StringBuilder text = new StringBuilder();
    boolean atStart = regex.startsWith("^");
    int at = atStart ? 1 : 0;
    while (at >= 0 && at < regex.length() && !isFinalDollar(regex, at)) {
      at = regex.charAt(at) == '[' ? readClass(regex, at, text) : readAtom(regex, at, text);
    }
    UTF8String bytes = UTF8String.fromString(text.toString());
    // Spark decodes invalid bytes to U+FFFD, so in a pattern it matches more than its own bytes.
    return at < 0 || text.isEmpty() || text.indexOf("\uFFFD") >= 0 || bytes.numBytes() > MOST_BYTES
        ? null
        : new PlainPattern(bytes, atStart, at < regex.length());
  }

  public boolean isAnchored() {
    return atStart || atEnd;
  }

  private static boolean isFinalDollar(String regex, int at) {
    return at == regex.length() - 1 && regex.charAt(at) == '$';
  }

  /** Each reader appends what it has read and returns the next position, or -1 if it is no text. */
  private static int readAtom(String regex, int at, StringBuilder text) {
    if (regex.startsWith("\\Q", at)) {
      int end = regex.indexOf("\\E", at + 2);
      text.append(regex, at + 2, end < 0 ? regex.length() : end);
      return end < 0 ? regex.length() : end + 2;
    }
    return readCharacter(regex, at, SPECIAL, text);
  }

  private static int readClass(String regex, int at, StringBuilder text) {
    int end = readCharacter(regex, at + 1, "^[]&", text);
    return end >= 0 && regex.startsWith("]", end) ? end + 1 : -1;
  }

  private static int readCharacter(String regex, int at, String special, StringBuilder text) {
    if (at >= regex.length()) {
      return -1;
    }
    int character = regex.codePointAt(at);
    if (character != '\\') {
      text.appendCodePoint(character);
      return special.indexOf(character) < 0 ? at + Character.charCount(character) : -1;
    } else if (at + 1 == regex.length()) {
      return -1;
    }
    char escaped = regex.charAt(at + 1);
    int control = "tnrf".indexOf(escaped);
    text.append(control < 0 ? escaped : "\t\n\r\f".charAt(control));
    return control >= 0 || (escaped < 128 && !Character.isLetterOrDigit(escaped)) ? at + 2 : -1;
  }
}
