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
import dev.skiff.internal.run.Gauge;
import dev.skiff.internal.run.Run;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * A table of groups with their aggregates, in order of first appearance. It belongs to one thread.
 */
final class Groups {
  private final int[] keyColumns;
  private KeyTable table;
  private int sealedSize = -1;
  private final boolean partial;
  private long firstsBytes;
  private final List<VectorBuilder> keys;
  private final List<State> states = new ArrayList<>();
  private final Gauge gauge;
  private int[] zeros = new int[0];

  /** A call's accumulator, with what picks its rows. */
  private record State(
      Accumulator accumulator,
      int[] arguments,
      @Nullable Kernel filter,
      int[] distinct,
      @Nullable KeyTable seen,
      List<Firsts> firsts) {}

  /**
   * Rows whose values were new to their groups in one stretch of the input. An earlier stretch may
   * have had them too.
   */
  private record Firsts(int[] groups, Batch distinct, Batch arguments) {}

  /**
   * A {@code partial} table is one of several, and leaves distinct values to the one that it is
   * merged into.
   */
  Groups(
      Run run,
      HashAggregate plan,
      int partition,
      int partitions,
      long expectedRows,
      boolean partial) {
    this.partial = partial;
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
              call.distinct().isEmpty() ? null : new KeyTable(seenTypes, expectedRows),
              new ArrayList<>()));
    }
  }

  /** Without keys there is one group, even over no rows. */
  private int size() {
    return keyColumns.length == 0 ? 1 : sealedSize >= 0 ? sealedSize : table.size();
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
    int[] picked = new Selection(groups, batch.size).then(rows).rows();
    Batch arguments = batch.project(state.arguments()).filter(rows);
    if (state.seen() == null) {
      state.accumulator().add(picked, arguments, 0, rows.size);
    } else {
      addDistinct(state, picked, batch.project(state.distinct()).filter(rows), arguments);
    }
  }

  private void addDistinct(State state, int[] groups, Batch distinct, Batch arguments) {
    KeyTable seen = Objects.requireNonNull(state.seen());
    Batch values = distinct;
    if (keyColumns.length > 0) {
      long[] numbers = Arrays.stream(groups, 0, distinct.size).asLongStream().toArray();
      values = Batch.of(distinct.size, new LongVector(numbers, null)).beside(distinct);
    }
    int before = seen.size();
    Selection fresh = seen.newRows(seen.add(values), before);
    int[] owners = new Selection(groups, distinct.size).then(fresh).rows();
    if (!partial) {
      state.accumulator().add(owners, arguments.filter(fresh), 0, fresh.size);
    } else if (fresh.size > 0) {
      Firsts firsts =
          new Firsts(
              Arrays.copyOf(owners, fresh.size),
              distinct.filter(fresh).compact(),
              arguments.filter(fresh).compact());
      firstsBytes +=
          (long) Integer.BYTES * fresh.size
              + firsts.distinct().charge()
              + firsts.arguments().charge();
      state.firsts().add(firsts);
    }
  }

  /** Adds the groups of a later run of rows, which are used up. */
  void merge(Groups later) {
    Batch laterKeys = later.keyBatch();
    // In slices, since a table makes room for all the keys that it is given.
    int[] groups = new int[laterKeys.size];
    for (int from = 0; from < groups.length; from += Batch.ROWS) {
      int count = Math.min(Batch.ROWS, groups.length - from);
      System.arraycopy(number(laterKeys.slice(from, count)), 0, groups, from, count);
    }
    for (int i = 0; i < states.size(); i++) {
      Accumulator target = states.get(i).accumulator();
      Accumulator source = later.states.get(i).accumulator();
      for (Firsts firsts : later.states.get(i).firsts()) {
        int[] own = new int[firsts.distinct().size];
        Arrays.setAll(own, row -> groups[firsts.groups()[row]]);
        addDistinct(states.get(i), own, firsts.distinct(), firsts.arguments());
        gauge.accept(bytes());
      }
      if (later.partial && states.get(i).seen() != null) {
        continue;
      }
      target.mergeTotals(source);
      for (int group = 0; group < laterKeys.size; group++) {
        target.merge(groups[group], source, group);
      }
    }
    later.gauge.settle(0);
    gauge.accept(bytes());
  }

  /** Frees the hash table of one that gets no more rows. */
  void seal() {
    sealedSize = size();
    table = new KeyTable(List.of(), 0);
    gauge.settle(bytes());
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
    long bytes = table.bytes() + firstsBytes;
    for (VectorBuilder key : keys) {
      bytes += key.bytes();
    }
    for (State state : states) {
      bytes += state.accumulator().bytes() + (state.seen() == null ? 0 : state.seen().bytes());
    }
    return bytes;
  }
}
