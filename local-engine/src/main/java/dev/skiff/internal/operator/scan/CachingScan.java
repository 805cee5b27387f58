package dev.skiff.internal.operator.scan;

import com.google.common.base.Throwables;
import dev.skiff.internal.cache.ColumnCache;
import dev.skiff.internal.cache.StoredColumn;
import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.run.Batches;
import dev.skiff.internal.run.Demand;
import dev.skiff.internal.run.FaultPoint;
import dev.skiff.internal.run.GiveUp;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.run.Split;
import dev.skiff.internal.run.TaskReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Reads pieces from the column cache, and decodes into it the columns that it lacks. */
final class CachingScan {
  /** Stands for the row count in a scan of no columns. */
  static final StructField ROW_COUNT =
      new StructField("(row count)", DataTypes.BooleanType, true, Metadata.empty());

  private static final int PAGES_PER_SPLIT = Split.ROWS / Batch.ROWS;

  private record WasRead(ColumnCache.Key piece) {}

  private record DidNotFit(List<ColumnCache.Key> columns, Object version, long limit) {}

  private final ColumnCache cache;
  private final Run run;
  private final List<StructField> columns;
  private final List<StructField> stored;
  private final List<IndexProbe> probes;
  private final Demand demand;

  CachingScan(Run run, List<StructField> columns, List<IndexProbe> probes, Demand demand) {
    this.probes = probes;
    this.run = run;
    cache = ColumnCache.of(run.application());
    this.columns = columns;
    this.demand = demand;
    stored = columns.isEmpty() ? List.of(ROW_COUNT) : columns;
  }

  /**
   * Returns the splits of a piece. Unless it is {@code cacheable}, they come straight from the
   * reader.
   */
  List<Split> splits(Piece piece, boolean cacheable) {
    Object version = cacheable ? piece.version().orElse(null) : null;
    if (version == null) {
      return List.of(split(piece, streamed(piece)));
    }
    @Nullable StoredColumn[] held = new StoredColumn[stored.size()];
    List<Integer> missing = new ArrayList<>();
    for (int i = 0; i < held.length; i++) {
      StoredColumn column = cache.acquire(piece.key(stored.get(i)), version);
      if (column == null) {
        missing.add(i);
      } else {
        run.onClose(column::release);
        held[i] = column;
      }
    }
    if (missing.isEmpty()) {
      return cachedSplits(piece, complete(held));
    }
    if (piece.decodesTogether()) {
      missing.clear();
      IntStream.range(0, held.length).forEach(missing::add);
    }
    boolean readBefore = cache.note(new WasRead(piece.key(ROW_COUNT)));
    DidNotFit didNotFit =
        new DidNotFit(
            stored.stream().map(piece::key).toList(), version, run.limits().memoryBytes());
    if (((demand.stopsEarly() || piece.gainsFromFilters()) && !readBefore)
        || cache.isNoted(didNotFit)) {
      return List.of(split(piece, streamed(piece)));
    }
    Supplier<TaskReader> reader =
        piece.reader(
            columns.isEmpty() ? columns : missing.stream().map(stored::get).toList(), true);
    return List.of(
        split(
            piece,
            () -> {
              if (tryDecode(piece, version, reader, missing, held)) {
                StoredRows all = complete(held);
                return all.pages(0, all.pageCount());
              }
              cache.note(didNotFit);
              return streamed(piece).get();
            }));
  }

  private StoredRows complete(@Nullable StoredColumn[] held) {
    List<StoredColumn> all = Arrays.stream(held).map(Objects::requireNonNull).toList();
    if (all.stream().anyMatch(column -> column.rows() != all.get(0).rows())) {
      throw GiveUp.dataError("the columns of a file have different lengths");
    }
    return new StoredRows(run, all, columns.size());
  }

  private static Split split(Piece piece, Supplier<Batches> batches) {
    return new Split(piece.partition(), piece.work(), () -> piece.complete(batches.get()));
  }

  private Supplier<Batches> streamed(Piece piece) {
    Supplier<TaskReader> reader = piece.reader(columns, false);
    return () -> reader.get().batches(demand.firstRows());
  }

  private List<Split> cachedSplits(Piece piece, StoredRows all) {
    for (IndexProbe probe : probes) {
      int[] rows = all.columns().get(probe.column()).find(probe.ranges(), memoryLimit());
      if (rows != null) {
        return List.of(
            new Split(piece.partition(), rows.length, () -> piece.complete(all.at(rows))));
      }
    }
    List<Split> splits = new ArrayList<>();
    for (int first = 0; first < all.pageCount(); first += PAGES_PER_SPLIT) {
      int from = first;
      int to = Math.min(first + PAGES_PER_SPLIT, all.pageCount());
      long rows = Math.min(Split.ROWS, all.rows() - (long) first * Batch.ROWS);
      splits.add(new Split(piece.partition(), rows, () -> piece.complete(all.pages(from, to))));
    }
    return splits;
  }

  /** A quarter of the budget stays free for what queries build from the columns. */
  private long memoryLimit() {
    return run.limits().memoryBytes() / 4 * 3;
  }

  /** A read that is whole can meet a bad row that a limit or a pushed filter spares the query. */
  private boolean tryDecode(
      Piece piece,
      Object version,
      Supplier<TaskReader> reader,
      List<Integer> missing,
      @Nullable StoredColumn[] held) {
    try {
      return decode(piece, version, reader.get(), missing, held);
    } catch (GiveUp e) {
      run.checkpoint();
      if ((e.getCause() == null && !e.isOverBudget())
          || Throwables.getRootCause(e) instanceof InterruptedException) {
        throw e;
      }
      return false;
    }
  }

  /** Fills the gaps in {@code held} and the cache. Returns false if the columns do not fit. */
  private boolean decode(
      Piece piece,
      Object version,
      TaskReader reader,
      List<Integer> missing,
      @Nullable StoredColumn[] held) {
    long limit = memoryLimit();
    List<StoredColumn> decoded = missing.stream().map(i -> cache.newColumn()).toList();
    int handedToRun = 0;
    try {
      for (Batch chunk = reader.next(Split.ROWS); chunk != null; chunk = reader.next(Split.ROWS)) {
        run.checkpoint();
        for (int i = 0; i < decoded.size(); i++) {
          Vector values =
              columns.isEmpty() ? new LongVector(new long[chunk.size], null) : chunk.column(i);
          if (!decoded.get(i).append(values, chunk.size, limit)) {
            return false;
          }
        }
      }
      if (!piece.version().equals(Optional.of(version))) {
        throw GiveUp.dataError("a source changed while it was read");
      }
      for (int i = 0; i < decoded.size(); i++) {
        StoredColumn column = decoded.get(i);
        run.onClose(column::release);
        handedToRun++;
        held[missing.get(i)] = column;
        FaultPoint.STORE.pass();
        cache.put(piece.key(stored.get(missing.get(i))), version, column);
      }
      return true;
    } finally {
      for (int i = handedToRun; i < decoded.size(); i++) {
        decoded.get(i).release();
      }
      reader.finish();
    }
  }
}
