package dev.skiff.internal.verify;

import dev.skiff.internal.spark.Scala;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * A row as text, which can be compared with or without regard to the last bits of its numbers.
 *
 * @param shape the row's text, with a placeholder for each fractional number
 */
record RowText(String text, String shape, double[] numbers) {
  private static final double TOLERANCE = 1e-9;

  /** {@code show} has made text of its numbers. */
  private static final Pattern FRACTION = Pattern.compile("-?(?<!\\d)\\d++\\.\\d+(E-?\\d+)?");

  static final Comparator<RowText> ORDER =
      Comparator.comparing(RowText::shape).thenComparing(RowText::numbers, Arrays::compare);

  static RowText of(List<@Nullable Object> values) {
    String text = text(values, "(", ")");
    return new RowText(
        text,
        FRACTION.matcher(text).replaceAll("#"),
        FRACTION
            .matcher(text)
            .results()
            .mapToDouble(found -> Double.parseDouble(found.group()))
            .toArray());
  }

  private static String text(Collection<?> items, String open, String close) {
    return items.stream().map(RowText::text).collect(Collectors.joining(", ", open, close));
  }

  private static String text(@Nullable Object value) {
    if (value instanceof Row row) {
      return text(Scala.list(row.toSeq()), "(", ")");
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      return Scala.map(map).entrySet().stream()
          .map(entry -> text(entry.getKey()) + ": " + text(entry.getValue()))
          .sorted()
          .collect(Collectors.joining(", ", "{", "}"));
    } else if (value instanceof scala.collection.Iterable<?> items) {
      return text(Scala.list(items), "[", "]");
    } else if (value instanceof byte[] bytes) {
      return "X'" + HexFormat.of().formatHex(bytes) + "'";
    }
    return value instanceof String string ? "'" + string + "'" : String.valueOf(value);
  }

  boolean matches(RowText other, boolean rounded) {
    return text.equals(other.text)
        || (rounded
            && shape.equals(other.shape)
            && numbers.length == other.numbers.length
            && IntStream.range(0, numbers.length)
                .allMatch(
                    i ->
                        Math.abs(numbers[i] - other.numbers[i])
                            <= TOLERANCE * Math.max(1, Math.abs(numbers[i]))));
  }
}
