package dev.skiff.internal.think;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.skiff.internal.column.VectorBuilder;
import dev.skiff.internal.statistics.ColumnStatistics;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

class ColumnSketchTest {
  private static ColumnSketch sketch(DataType type, int rows, IntFunction<Object> value) {
    VectorBuilder values = VectorBuilder.of(type, rows);
    IntStream.range(0, rows).forEach(row -> values.add(value.apply(row)));
    ColumnSketch sketch = new ColumnSketch(type);
    sketch.add(values.build(), rows);
    return sketch;
  }

  @Test
  void findsTheShapeOfASkewedColumn() {
    ColumnStatistics column =
        sketch(
                DataTypes.IntegerType,
                200_000,
                row -> row % 10 == 0 ? null : (Object) (row % 2 == 1 ? -1 : row))
            .finish(200_000);
    assertEquals(0.1, column.nulls(), 1e-9);
    assertEquals(List.of(-1, 199_998), List.of(column.min(), column.max()));
    assertEquals(80_001, column.distinct(), 5000);
    assertEquals(Set.of(-1), column.frequent().keySet());
    assertEquals(5.0 / 9, column.frequent().get(-1), 0.03);
    assertEquals(100_000, (int) column.histogram().get(49), 15_000);
  }

  @Test
  void ordersDoublesAsSqlDoes() {
    double[] values = {Double.NaN, -2.5, 0.0, -0.0, Double.POSITIVE_INFINITY};
    ColumnStatistics column = sketch(DataTypes.DoubleType, 5, row -> values[row]).finish(5);
    assertEquals(List.of(-2.5, Double.NaN), List.of(column.min(), column.max()));
    assertEquals(4, column.distinct(), 0.01);
  }

  @Test
  void scalesUpASampleOnlyWhereItsValuesDoNotRepeat() {
    assertEquals(1e7, sketch(DataTypes.IntegerType, 20_000, row -> row).finish(1e7).distinct(), 1);
    assertEquals(
        50, sketch(DataTypes.IntegerType, 20_000, row -> row % 50).finish(1e7).distinct(), 1);
  }
}
