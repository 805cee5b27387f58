package dev.skiff.internal.operator.join;

import com.google.common.primitives.Booleans;
import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.hash.KeyTable;
import dev.skiff.internal.run.Gauge;
import dev.skiff.internal.run.Run;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/** The rows of a join's build side, by key. Once built, any number of threads can probe it. */
final class JoinTable {
  final int size;
  private final KeyTable keys;

  /** Each row's key number. */
  final int[] keyOfRow;

  /**
   * The rows, grouped by key. Those of key {@code k} run from {@code starts[k]} to {@code starts[k
   * + 1]}. Both are empty if keys are unique.
   */
  final int[] members;

  final int[] starts;

  final boolean hasNullKey;

  JoinTable(Run run, Side side, List<Expression> keyValues, long probes) {
    size = Math.toIntExact(side.rows());
    keys =
        new KeyTable(keyValues.stream().map(Expression::dataType).toList(), side.rows() + probes);
    run.reserve(12L * size);
    keyOfRow = new int[size];
    UnaryOperator<Batch> evaluator = side.evaluator(run, keyValues);
    Gauge gauge = run.gauge();
    int filled = 0;
    boolean nulls = false;
    for (Batch batch : side.batches()) {
      Batch values = evaluator.apply(batch.view());
      System.arraycopy(keys.add(values), 0, keyOfRow, filled, batch.size);
      boolean[] nullKeys = nullKeys(values);
      nulls |= nullKeys != null && Booleans.asList(nullKeys).subList(0, batch.size).contains(true);
      filled += batch.size;
      gauge.accept(keys.bytes());
      run.checkpoint();
    }
    gauge.settle(keys.bytes());
    hasNullKey = nulls;
    starts = new int[isUnique() ? 0 : keys.size() + 1];
    members = new int[isUnique() ? 0 : size];
    if (!isUnique()) {
      group(keyOfRow, starts, members);
    }
  }

  private static void group(int[] keyOfRow, int[] starts, int[] members) {
    for (int key : keyOfRow) {
      starts[key]++;
    }
    for (int key = 1; key < starts.length; key++) {
      starts[key] += starts[key - 1];
    }
    for (int row = keyOfRow.length - 1; row >= 0; row--) {
      members[--starts[keyOfRow[row]]] = row;
    }
  }

  /** Whether each row has a key of its own, whose number is then the row's. */
  boolean isUnique() {
    return keys.size() == size;
  }

  int keyCount() {
    return keys.size();
  }

  int rowsWith(int key) {
    return isUnique() ? 1 : starts[key + 1] - starts[key];
  }

  /** Returns the number of each row's key, or -1 where no row here can match. */
  int[] find(Batch keyValues) {
    int[] numbers = keys.find(keyValues);
    boolean[] nulls = hasNullKey ? nullKeys(keyValues) : null;
    for (int i = 0; nulls != null && i < keyValues.size; i++) {
      numbers[i] = nulls[i] ? -1 : numbers[i];
    }
    return numbers;
  }

  private static boolean @Nullable [] nullKeys(Batch keyValues) {
    boolean[] nulls = null;
    for (int i = 0; i < keyValues.width(); i++) {
      nulls = Vector.eitherNull(nulls, keyValues.column(i).nulls, keyValues.size);
    }
    return nulls;
  }
}
