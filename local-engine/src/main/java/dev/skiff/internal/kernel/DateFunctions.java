package dev.skiff.internal.kernel;

import dev.skiff.internal.spark.Expressions;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import org.apache.spark.sql.catalyst.expressions.DateAdd;
import org.apache.spark.sql.catalyst.expressions.DateSub;
import org.apache.spark.sql.catalyst.expressions.DayOfMonth;
import org.apache.spark.sql.catalyst.expressions.DayOfWeek;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Hour;
import org.apache.spark.sql.catalyst.expressions.Month;
import org.apache.spark.sql.catalyst.expressions.Quarter;
import org.apache.spark.sql.catalyst.expressions.TruncDate;
import org.apache.spark.sql.catalyst.expressions.Year;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Functions of one date or timestamp whose other arguments are constants. */
final class DateFunctions {
  private static final long MICROS_PER_HOUR = TimeUnit.HOURS.toMicros(1);

  /** Some 270,000 years, within which no sum of days overflows. */
  private static final int MOST_DAYS = 100_000_000;

  private DateFunctions() {}

  static @Nullable UnaryLoop of(Expression node) {
    if (node instanceof Year) {
      return overDates(days -> LocalDate.ofEpochDay(days).getYear());
    } else if (node instanceof Quarter) {
      return overDates(days -> (LocalDate.ofEpochDay(days).getMonthValue() + 2) / 3);
    } else if (node instanceof Month) {
      return overDates(days -> LocalDate.ofEpochDay(days).getMonthValue());
    } else if (node instanceof DayOfMonth) {
      return overDates(days -> LocalDate.ofEpochDay(days).getDayOfMonth());
    } else if (node instanceof DayOfWeek) {
      return overDates(days -> Math.floorMod(days + 4, 7) + 1L);
    } else if (node instanceof DateAdd add) {
      return shift(add.days(), 1);
    } else if (node instanceof DateSub subtract) {
      return shift(subtract.days(), -1);
    } else if (node instanceof TruncDate trunc
        && Expressions.constant(trunc.format()) instanceof UTF8String unit) {
      int level = DateTimeUtils.parseTruncLevel(unit);
      return level < DateTimeUtils.parseTruncLevel(UTF8String.fromString("week"))
          ? null
          : overDates(days -> DateTimeUtils.truncDate((int) days, level));
    } else if (node instanceof Hour hour
        && hour.zoneIdForType(hour.child().dataType()).normalized() instanceof ZoneOffset zone) {
      long offset = TimeUnit.SECONDS.toMicros(zone.getTotalSeconds());
      return within(
          LongLoops.WIDEST / 2,
          micros -> Math.floorMod(Math.floorDiv(micros + offset, MICROS_PER_HOUR), 24));
    }
    return null;
  }

  private static @Nullable UnaryLoop shift(Expression amount, int sign) {
    return Expressions.constant(amount) instanceof Number number
            && Math.abs(number.longValue()) <= MOST_DAYS
        ? overDates(days -> days + sign * number.longValue())
        : null;
  }

  private static UnaryLoop overDates(LongUnaryOperator function) {
    return within(MOST_DAYS, function);
  }

  private static UnaryLoop within(long most, LongUnaryOperator function) {
    return UnaryLoop.overLongs(
        (values, size) ->
            LongLoops.within(values, -most, most, size)
                ? LongLoops.map(values, function, size)
                : null);
  }
}
