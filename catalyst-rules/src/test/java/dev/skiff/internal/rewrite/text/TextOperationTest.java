package dev.skiff.internal.rewrite.text;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.skiff.internal.analysis.PlainPattern;
import dev.skiff.internal.spark.Nodes;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ElementAt;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.GetArrayItem;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RLike;
import org.apache.spark.sql.catalyst.expressions.RegExpReplace;
import org.apache.spark.sql.catalyst.expressions.StringSplit;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

/** Checks the operations against Spark's expressions, on random patterns and random bytes. */
class TextOperationTest {
  private static final List<String> PATTERN_PARTS =
      List.of(
          "a", "a", "b", ":", "é", "😀", "\\n", "\\.", "\\\\", "[.]", "[\\]]", "\\Q.\\E", "^", "$",
          "[", "]", "\\", "-", "&", " ", "\\Q");
  private static final List<String> STRING_PARTS =
      List.of(
          "a", "a", "a", "b", ":", "é", "😀", ".", "]", "\\", "-", " ", "$", "\n", "\r", "\u0085",
          "\u2028", "\u2029");
  private static final Expression STRING = new BoundReference(0, DataTypes.StringType, false);

  private final Random random = new Random(1);

  @Test
  void agreeWithSpark() {
    int plain = 0;
    for (int trial = 0; trial < 1500; trial++) {
      String regex =
          random
              .ints(1 + random.nextInt(3), 0, PATTERN_PARTS.size())
              .mapToObj(PATTERN_PARTS::get)
              .collect(Collectors.joining());
      PlainPattern pattern = PlainPattern.of(text(regex));
      if (pattern != null) {
        plain++;
        check(new MatchText(pattern), new RLike(STRING, text(regex)));
        if (!pattern.isAnchored()) {
          checkReplaceAndSplit(pattern.text(), text(regex));
        }
      }
    }
    assertTrue(plain > 500);
  }

  private void checkReplaceAndSplit(UTF8String text, Literal regex) {
    String replacement = "xé".repeat(random.nextInt(3));
    check(
        new ReplaceText(text, UTF8String.fromString(replacement)),
        new RegExpReplace(STRING, regex, text(replacement)));
    int index = random.nextInt(3);
    int limit = random.nextBoolean() ? -1 : index + 1;
    check(
        new SplitField(text, index, limit > 0, false),
        new GetArrayItem(
            new StringSplit(STRING, regex, Nodes.literal(limit)), Nodes.literal(index), false));
    check(
        new SplitField(text, SplitField.LAST, false, false),
        new ElementAt(new StringSplit(STRING, regex), Nodes.literal(-1)));
  }

  private void check(TextOperation operation, Expression original) {
    TextFunction function = TextFunction.of(STRING, operation, original);
    for (int i = 0; i < 40; i++) {
      InternalRow row = new GenericInternalRow(new Object[] {string()});
      assertEquals(original.eval(row), function.eval(row), () -> original + " of " + row);
    }
  }

  /** One part in thirty is a byte that is invalid on its own. */
  private UTF8String string() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int parts = random.nextInt(1 << random.nextInt(7)); parts > 0; parts--) {
      if (random.nextInt(30) == 0) {
        bytes.write(0x80 + random.nextInt(0x80));
      } else {
        bytes.writeBytes(
            STRING_PARTS.get(random.nextInt(STRING_PARTS.size())).getBytes(StandardCharsets.UTF_8));
      }
    }
    return UTF8String.fromBytes(bytes.toByteArray());
  }

  private static Literal text(String text) {
    return new Literal(UTF8String.fromString(text), DataTypes.StringType);
  }
}
