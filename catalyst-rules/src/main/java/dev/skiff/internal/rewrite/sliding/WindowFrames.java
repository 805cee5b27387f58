package dev.skiff.internal.rewrite.sliding;

import dev.skiff.internal.spark.FrameParts;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.version.Shim;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.DateAdd;
import org.apache.spark.sql.catalyst.expressions.DateAddYMInterval;
import org.apache.spark.sql.catalyst.expressions.DecimalAddNoOverflowCheck;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExtractANSIIntervalDays;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.TimestampAddYMInterval;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;

/** What the ends of a window's frame mean to Spark. */
public final class WindowFrames {
  /** Spark compares positions as ints, and so misplaces an end that is farther away. */
  private static final int FARTHEST_ROW = 1 << 30;

  private static final int NARROW = 8;

  private WindowFrames() {}

  public static SpecifiedWindowFrame of(WindowExpression call) {
    return (SpecifiedWindowFrame) call.windowSpec().frameSpecification();
  }

  public static boolean isRange(SpecifiedWindowFrame frame) {
    return frame.frameType() == FrameParts.RANGE;
  }

  public static boolean isUnbounded(Expression end) {
    return end == FrameParts.UNBOUNDED_PRECEDING || end == FrameParts.UNBOUNDED_FOLLOWING;
  }

  public static boolean isCurrentRow(Expression end) {
    return end == FrameParts.CURRENT_ROW;
  }

  /** Whether rows leave the frame, so that Spark aggregates it anew for each row. */
  public static boolean slides(SpecifiedWindowFrame frame) {
    return !isUnbounded(frame.lower());
  }

  /** Whether the frame has so few rows that aggregating it anew costs little. */
  public static boolean isNarrow(SpecifiedWindowFrame frame) {
    OptionalInt lower = rows(frame.lower());
    OptionalInt upper = rows(frame.upper());
    return !isRange(frame)
        && lower.isPresent()
        && upper.isPresent()
        && upper.getAsInt() - lower.getAsInt() < NARROW;
  }

  /** Whether both ends are unbounded, or have {@link #rows} or a {@link #value}. */
  public static boolean isUnderstood(SpecifiedWindowFrame frame, List<SortOrder> order) {
    return Stream.of(frame.lower(), frame.upper())
        .allMatch(
            end ->
                isUnbounded(end)
                    || isCurrentRow(end)
                    || (isRange(frame)
                        ? order.size() == 1 && value(order.get(0), end).isPresent()
                        : rows(end).isPresent()));
  }

  /** Returns how many rows after the current one an end of a ROWS frame lies. */
  public static OptionalInt rows(Expression end) {
    if (isCurrentRow(end)) {
      return OptionalInt.of(0);
    }
    return end instanceof Literal literal
            && literal.value() instanceof Integer rows
            && rows > -FARTHEST_ROW
            && rows < FARTHEST_ROW
        ? OptionalInt.of(rows)
        : OptionalInt.empty();
  }

  /** Returns the value of the key at which an end of a RANGE frame lies, as Spark computes it. */
  public static Optional<Expression> value(SortOrder order, Expression end) {
    Expression offset = order.isAscending() ? end : new UnaryMinus(end);
    return Optional.ofNullable(plus(order.child(), offset));
  }

  private static @Nullable Expression plus(Expression key, Expression offset) {
    DataType type = key.dataType();
    DataType step = offset.dataType();
    if (type instanceof DateType) {
      if (step instanceof YearMonthIntervalType) {
        return new DateAddYMInterval(key, offset);
      } else if (step instanceof DayTimeIntervalType days
          && days.endField() == DayTimeIntervalType.DAY()) {
        return new DateAdd(key, new ExtractANSIIntervalDays(offset));
      }
      return step instanceof IntegerType ? new DateAdd(key, offset) : null;
    } else if (type instanceof TimestampType || type instanceof TimestampNTZType) {
      String zone = SQLConf.get().sessionLocalTimeZone();
      if (step instanceof YearMonthIntervalType) {
        return new TimestampAddYMInterval(key, offset, Scala.option(zone));
      }
      return step instanceof DayTimeIntervalType || step instanceof CalendarIntervalType
          ? Shim.RUNNING.addInterval(key, offset, zone)
          : null;
    } else if (type instanceof DecimalType && step instanceof DecimalType) {
      return new DecimalAddNoOverflowCheck(key, offset, type);
    }
    return type.equals(step) && (type instanceof NumericType || type instanceof AnsiIntervalType)
        ? new Add(key, offset)
        : null;
  }
}
