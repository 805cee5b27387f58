package dev.skiff.internal.rewrite.pairs;

import com.google.common.collect.AbstractIterator;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.task.TaskMemory;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Function2;

/**
 * One tile's output rows, from its sorted {@link TileSlices}. It holds a chunk of the input at a
 * time, behind the last window of the chunk before.
 */
final class TileRows extends AbstractIterator<InternalRow> {
  private static final int LEAST_CHUNK_ROWS = 1024;

  /** Up to here, blocks narrow as the window grows, so that the kernel needs about 12 MB. */
  private static final int LONGEST_WINDOW = 4096;

  /** What a task needs, without the plan. Its partition's index is its tile's. */
  record Task(PairQuery query, List<Tile> tiles, StructType schema)
      implements Function2<
              Object,
              scala.collection.Iterator<InternalRow>,
              scala.collection.Iterator<InternalRow>>,
          Serializable {
    @Override
    public scala.collection.Iterator<InternalRow> apply(
        Object partition, scala.collection.Iterator<InternalRow> slices) {
      Tile tile = tiles.get((Integer) partition);
      PairRow output = new PairRow(query, schema);
      Rolling rolling = query.rolling();
      long bytes = PairCursor.bytes(rolling, tile.columns().length, rolling.window());
      return Scala.scalaIterator(
          rolling.window() <= LONGEST_WINDOW && new TaskMemory().covers(bytes)
              ? new TileRows(query, tile, output, Scala.iterator(slices))
              : SpilledTileRows.of(query, tile, output, Scala.iterator(slices)));
    }
  }

  private final PairQuery query;
  private final Tile tile;
  private final Iterator<InternalRow> slices;
  private final List<BitSet> partners;
  private final PairRow output;
  private final TaskContext context = TaskContext.get();
  private final List<InternalRow> chunk = new ArrayList<>();
  private @Nullable PairCursor cursor;
  private @Nullable PairBatch batch;
  private int index;
  private int lastRow;

  private TileRows(PairQuery query, Tile tile, PairRow output, Iterator<InternalRow> slices) {
    this.query = query;
    this.tile = tile;
    this.slices = slices;
    this.output = output;
    partners = query.partners(tile);
  }

  @Override
  protected @Nullable InternalRow computeNext() {
    while (batch == null || index == batch.size()) {
      batch = cursor == null ? null : cursor.next();
      index = 0;
      if (batch == null && !readChunk()) {
        return endOfData();
      }
    }
    if (batch.rows[index] != lastRow) {
      lastRow = batch.rows[index];
      output.endWith(chunk.get(lastRow));
    }
    return output.of(batch.lefts[index], batch.rights[index], batch.values[index++]);
  }

  private boolean readChunk() {
    int window = query.rolling().window();
    chunk.subList(0, Math.max(0, chunk.size() - window)).clear();
    int from = chunk.size();
    long wanted = window * (LEAST_CHUNK_ROWS / window + 1L);
    while (chunk.size() - from < wanted && slices.hasNext()) {
      chunk.add(slices.next().copy());
    }
    if (chunk.size() == from) {
      return false;
    }
    PairScope scope =
        new PairScope(
            tile,
            query.rows(chunk.size(), row -> output.order(chunk.get(row))),
            partners,
            query.values());
    cursor =
        new PairCursor(
            query.rolling(), columns(), scope, from, chunk.size(), context::killTaskIfInterrupted);
    lastRow = -1;
    return true;
  }

  private double[][] columns() {
    int[] held = tile.columns();
    double[][] columns = new double[query.names().size()][];
    for (int column : held) {
      columns[column] = new double[chunk.size()];
    }
    for (int row = 0; row < chunk.size(); row++) {
      double[] values = chunk.get(row).getArray(TileSlices.VALUES).toDoubleArray();
      for (int i = 0; i < held.length; i++) {
        columns[held[i]][row] = values[i];
      }
    }
    return columns;
  }
}
