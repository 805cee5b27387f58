package dev.skiff.internal.operator.aggregate;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Column;
import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.Selection;
import dev.skiff.internal.column.VectorBuilder;
import dev.skiff.internal.column.Weights;
import dev.skiff.internal.hash.KeyTable;
import dev.skiff.internal.kernel.Inputs;
import dev.skiff.internal.kernel.Kernel;
import dev.skiff.internal.kernel.Kernels;
import dev.skiff.internal.run.Run;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * A table of groups with their aggregates, in order of first appearance. It belongs to one thread.
 */
final class Groups {
  private final int[] keyColumns;
  private final KeyTable table;
  private final List<VectorBuilder> keys;
  private final List<State> states = new ArrayList<>();
  private final LongConsumer gauge;
  private int[] zeros = new int[0];

  /** A call's accumulator, with what picks its rows. */
  private record State(
      Accumulator accumulator,
      int[] arguments,
      @Nullable Kernel filter,
      int[] distinct,
      @Nullable KeyTable seen) {}

  Groups(Run run, HashAggregate plan, int partition, int partitions, long expectedRows) {
    Inputs inputs = new Inputs(plan.child().output());
    keyColumns = inputs.indexesOf(plan.keys());
    table = new KeyTable(plan.keys().stream().map(Attribute::dataType).toList(), expectedRows);
    keys = plan.keys().stream().map(key -> VectorBuilder.of(key.dataType(), 16)).toList();
    gauge = run.gauge();
    Kernels kernels = new Kernels(run, inputs, partition, partitions);
    for (Call call : plan.calls()) {
      List<DataType> seenTypes =
          new ArrayList<>(keyColumns.length == 0 ? List.of() : List.of(DataTypes.LongType));
      call.distinct().forEach(column -> seenTypes.add(column.dataType()));
      Accumulator accumulator = call.newAccumulator(run, partition, partitions, expectedRows);
      accumulator.grow(size());
      states.add(
          new State(
              accumulator,
              inputs.indexesOf(call.arguments()),
              call.filter().map(kernels::compile).orElse(null),
              inputs.indexesOf(call.distinct()),
              call.distinct().isEmpty() ? null : new KeyTable(seenTypes, expectedRows)));
    }
  }

  /** Without keys there is one group, even over no rows. */
  private int size() {
    return keyColumns.length == 0 ? 1 : table.size();
  }

  void add(Batch batch) {
    int[] groups = number(batch.project(keyColumns));
    // Reading through one batch gathers an argument once for all the calls that share it.
    for (State state : states) {
      int copies = state.accumulator().copies(batch.size);
      if (copies > 0) {
        Arrays.stream(state.arguments()).forEach(batch::column);
        gauge.accept(bytes() + Weights.ofCopies(batch.project(state.arguments()).slice(0, copies)));
      }
      if (state.filter() == null && state.seen() == null) {
        if (!(state.accumulator() instanceof CountAccumulator)) {
          Arrays.stream(state.arguments()).forEach(batch::column);
        }
        state.accumulator().add(groups, batch.project(state.arguments()), 0, batch.size);
      } else {
        addSome(state, batch, groups);
      }
    }
    gauge.accept(bytes());
  }

  private void addSome(State state, Batch batch, int[] groups) {
    Selection rows =
        state.filter() == null ? Selection.range(0, batch.size) : state.filter().select(batch);
    Selection all = new Selection(groups, batch.size);
    if (state.seen() != null) {
      Batch values = batch.project(state.distinct()).filter(rows);
      if (keyColumns.length > 0) {
        long[] numbers =
            Arrays.stream(all.then(rows).rows(), 0, rows.size).asLongStream().toArray();
        values = Batch.of(rows.size, new LongVector(numbers, null)).beside(values);
      }
      int before = state.seen().size();
      rows = rows.then(state.seen().newRows(state.seen().add(values), before));
    }
    state
        .accumulator()
        .add(all.then(rows).rows(), batch.project(state.arguments()).filter(rows), 0, rows.size);
  }

  /** Adds the groups of a later run of rows, which are used up. */
  void merge(Groups later) {
    Batch laterKeys = later.keyBatch();
    int[] groups = number(laterKeys);
    for (int i = 0; i < states.size(); i++) {
      Accumulator target = states.get(i).accumulator();
      Accumulator source = later.states.get(i).accumulator();
      target.mergeTotals(source);
      for (int group = 0; group < laterKeys.size; group++) {
        target.merge(groups[group], source, group);
      }
    }
    gauge.accept(bytes());
  }

  boolean mayOverflow() {
    return states.stream().anyMatch(state -> state.accumulator().mayOverflow());
  }

  /** Returns the keys and then the results. Ends the table's use. */
  Batch finish() {
    return keyBatch()
        .beside(
            Batch.of(
                size(),
                states.stream().map(state -> state.accumulator().result()).toArray(Column[]::new)));
  }

  private Batch keyBatch() {
    return Batch.of(size(), keys.stream().map(VectorBuilder::build).toArray(Column[]::new));
  }

  private int[] number(Batch rowKeys) {
    if (keyColumns.length == 0) {
      zeros = zeros.length < rowKeys.size ? new int[rowKeys.size] : zeros;
      return zeros;
    }
    int before = table.size();
    int[] groups = table.add(rowKeys);
    if (table.size() > before) {
      Selection added = table.newRows(groups, before);
      for (int i = 0; i < keys.size(); i++) {
        keys.get(i).addAll(rowKeys.column(i).gather(added.rows(), added.size), added.size);
      }
      states.forEach(state -> state.accumulator().grow(table.size()));
      // Before the new groups' buffers are made, since each may be large.
      gauge.accept(bytes());
    }
    return groups;
  }

  private long bytes() {
    long bytes = table.bytes();
    for (VectorBuilder key : keys) {
      bytes += key.bytes();
    }
    for (State state : states) {
      bytes += state.accumulator().bytes() + (state.seen() == null ? 0 : state.seen().bytes());
    }
    return bytes;
  }
}
