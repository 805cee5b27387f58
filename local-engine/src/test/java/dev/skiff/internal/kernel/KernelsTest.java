package dev.skiff.internal.kernel;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Column;
import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.Rows;
import dev.skiff.internal.column.StringPool;
import dev.skiff.internal.column.StringVector;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.run.GiveUp;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.run.TestRuns;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.LongAccumulator;
import org.apache.spark.util.random.XORShiftRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class KernelsTest {
  private final Run run = TestRuns.small(1L << 30);

  /** A column of longs from 10 to 20 that must not be read. */
  private static final class Unread implements Column {
    @Override
    public Vector load(int size) {
      throw new AssertionError("the column was read");
    }

    @Override
    public Vector gather(int[] rows, int size) {
      return load(size);
    }

    @Override
    public boolean mayHaveNulls() {
      return false;
    }

    @Override
    public long min() {
      return 10;
    }

    @Override
    public long max() {
      return 20;
    }
  }

  @BeforeEach
  void useAnsiMode() {
    TestRuns.SPARK.conf().set("spark.sql.ansi.enabled", true);
  }

  @AfterEach
  void endRun() {
    run.close();
  }

  private Batch filter(EdgeTable table, String condition, Batch batch) {
    return table.kernels(run).filter(table.parse(condition)).apply(batch);
  }

  private static Batch longs(long... values) {
    return Batch.of(values.length, new LongVector(values, null));
  }

  @Test
  void bridgesWhatHasNoKernel() {
    new EdgeTable("a int, b string, c decimal(38,6)")
        .check(
            "concat(b, a, c)",
            "size(transform(array(a, 1), x -> x + 1))",
            "named_struct('a', a, 'b', b)");
  }

  @Test
  void answersFromBoundsWithoutReading() {
    EdgeTable table = new EdgeTable("a bigint");
    Batch batch = Batch.of(5, new Unread());
    assertSame(batch, filter(table, "a IS NOT NULL AND a >= 10 AND a < 21 AND a <> 9", batch));
    assertEquals(0, filter(table, "a > 20", batch).size);
    assertEquals(0, filter(table, "a > 15 AND a < 12", batch).size);
  }

  @Test
  void runsTheMostSelectiveConjunctFirst() {
    EdgeTable table = new EdgeTable("a bigint, b bigint");
    Vector rising = new LongVector(LongStream.range(0, Batch.ROWS).toArray(), null);
    int[] read = {0};
    Column counted =
        new Column() {
          @Override
          public Vector load(int size) {
            read[0] += size;
            return rising;
          }

          @Override
          public Vector gather(int[] rows, int size) {
            read[0] += size;
            return rising.gather(rows, size);
          }

          @Override
          public boolean mayHaveNulls() {
            return false;
          }
        };
    assertEquals(
        94, filter(table, "a > 5 AND b < 100", Batch.of(Batch.ROWS, counted, rising)).size);
    assertTrue(read[0] < 200, read[0] + " rows of a were read");
  }

  @Test
  void keepsFallibleConjunctsInPlace() {
    EdgeTable table = new EdgeTable("a bigint");
    assertEquals(1, filter(table, "a <> 0 AND 6 / a > 2 AND a > 1", longs(0, 1, 2, 3)).size);
    assertThrows(GiveUp.class, () -> filter(table, "6 / a > 2 AND a <> 0", longs(0, 1)));
  }

  @Test
  void runsNullTestsWhereSparkDoes() {
    EdgeTable table = new EdgeTable("a bigint, b bigint");
    Batch batch = table.batch(List.of(new GenericInternalRow(new Object[] {0L, null})));
    assertEquals(0, filter(table, "1 / a > b AND b IS NOT NULL", batch).size);
    assertThrows(GiveUp.class, () -> filter(table, "b IS NOT NULL AND 1 / a > 0", batch));
  }

  @Test
  void evaluatesOnlyTheDictionaryEntriesThatOccur() {
    EdgeTable table = new EdgeTable("a string");
    StringPool pool = new StringPool(new byte[] {'x', '1', '2'}, new int[] {0, 1, 2, 3}, 3, true);
    Kernel kernel = table.kernels(run).compile(table.parse("cast(a AS int)"));
    Function<int[], List<Object>> cast =
        entries -> {
          boolean[] nulls = {false, false, true};
          Batch batch = Batch.of(3, new StringVector(pool, entries, nulls));
          return EdgeTable.values(kernel.evaluate(batch), 3, DataTypes.IntegerType);
        };
    assertEquals(Arrays.asList(1, 1, null), cast.apply(new int[] {1, 1, 0}));
    assertEquals(Arrays.asList(2, 1, null), cast.apply(new int[] {2, 1, 0}));
    assertThrows(GiveUp.class, () -> cast.apply(new int[] {0, 1, 1}));
  }

  @Test
  void leavesPassingColumnsUnread() {
    EdgeTable table = new EdgeTable("a bigint");
    Column unread = new Unread();
    Batch projected =
        table
            .kernels(run)
            .project(List.of(table.parse("7"), table.parse("a")))
            .apply(Batch.of(2, unread));
    assertSame(unread, projected.source(1));
    assertEquals(List.of(7, 7), EdgeTable.values(projected.column(0), 2, DataTypes.IntegerType));
  }

  @Test
  void keepsRandomStateWhenPartsComeToBeShared() {
    EdgeTable table = new EdgeTable("a bigint");
    List<Expression> outputs =
        Stream.of("rand(5)", "split(concat(a, ',x'), ',')[0]", "split(concat(a, ',x'), ',')[1]")
            .map(table::parse)
            .toList();
    UnaryOperator<Batch> project = table.kernels(run).project(outputs);
    XORShiftRandom random = new XORShiftRandom(5 + 3);
    for (int size : new int[] {2, 1000}) {
      Batch batch = project.apply(longs(LongStream.range(0, size).toArray()));
      List<InternalRow> rows = Rows.of(batch, outputs.stream().map(Expression::dataType).toList());
      for (int row = 0; row < size; row++) {
        assertEquals("[" + random.nextDouble() + "," + row + ",x]", rows.get(row).toString());
      }
    }
  }

  @Test
  void givesEachSplitItsOwnState() {
    EdgeTable table = new EdgeTable("a bigint");
    Expression id = table.parse("spark_partition_id()");
    Expression first = new Kernels(run, new Inputs(table.columns), 1, 4).bind(id);
    Expression second = new Kernels(run, new Inputs(table.columns), 2, 4).bind(id);
    assertEquals(List.of(1, 2), List.of(first.eval(null), second.eval(null)));
  }

  @Test
  void callsRepeatedUserCodeOncePerRowInATask() {
    LongAccumulator calls = TestRuns.SPARK.sparkContext().longAccumulator();
    UDF1<Long, Integer> partition =
        value -> {
          calls.add(1);
          return TaskContext.get().partitionId();
        };
    TestRuns.SPARK.udf().register("part", partition, DataTypes.IntegerType);
    EdgeTable table = new EdgeTable("a bigint");
    Batch batch =
        table
            .kernels(run)
            .project(List.of(table.parse("part(a) + 1"), table.parse("part(a)")))
            .apply(longs(7, 8));
    assertEquals(List.of(4, 4), EdgeTable.values(batch.column(0), 2, DataTypes.IntegerType));
    assertEquals(0, calls.sum());
    run.commit();
    assertEquals(2, calls.sum());
  }

  @Test
  void givesUpOnHugeValues() {
    EdgeTable table = new EdgeTable("a bigint");
    try (Run small = TestRuns.small(1 << 20)) {
      Kernel kernel =
          table.kernels(small).compile(table.parse("repeat(cast(a AS string), 1000000)"));
      assertTrue(
          assertThrows(GiveUp.class, () -> kernel.evaluate(longs(1, 2, 3, 4))).isOverBudget());
    }
  }
}
