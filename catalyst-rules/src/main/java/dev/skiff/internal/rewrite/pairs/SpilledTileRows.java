package dev.skiff.internal.rewrite.pairs;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.version.Shim;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.ExternalAppendOnlyUnsafeRowArray;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * One pair's output rows, where the kernel has no room for a window. The tile's sorted {@link
 * TileSlices} wait in a buffer that can spill, and each pair makes a pass over them.
 */
final class SpilledTileRows extends AbstractIterator<InternalRow> {
  private final TaskContext context = TaskContext.get();
  private final Rolling rolling;
  private final ValueRange wanted;
  private final PairRow output;
  private final int left;
  private final int right;
  private final int leftPlace;
  private final int rightPlace;
  private final Iterator<UnsafeRow> ahead;
  private final Iterator<UnsafeRow> behind;
  private final LongWindow window;

  private SpilledTileRows(
      PairQuery query,
      Tile tile,
      PairRow output,
      ExternalAppendOnlyUnsafeRowArray slices,
      int left,
      int right) {
    this.output = output;
    this.left = left;
    this.right = right;
    rolling = query.rolling();
    wanted = query.values();
    leftPlace = Arrays.binarySearch(tile.columns(), left);
    rightPlace = Arrays.binarySearch(tile.columns(), right);
    ahead = Scala.iterator(slices.generateIterator());
    behind = Scala.iterator(slices.generateIterator());
    window = new LongWindow(rolling.window(), () -> moments(behind.next()));
  }

  /** Returns the rows of all of a tile's pairs. */
  static Iterator<InternalRow> of(
      PairQuery query, Tile tile, PairRow output, Iterator<InternalRow> input) {
    ExternalAppendOnlyUnsafeRowArray slices = Shim.RUNNING.newRowBuffer(SQLConf.get());
    input.forEachRemaining(slice -> slices.add((UnsafeRow) slice));
    List<BitSet> partners = query.partners(tile);
    List<int[]> pairs =
        IntStream.range(0, partners.size())
            .boxed()
            .flatMap(
                left ->
                    partners.get(left).stream()
                        .mapToObj(
                            right -> new int[] {tile.leftFrom() + left, tile.rightFrom() + right}))
            .toList();
    return Iterators.concat(
        Iterators.transform(
            pairs.iterator(),
            pair -> new SpilledTileRows(query, tile, output, slices, pair[0], pair[1])));
  }

  @Override
  protected @Nullable InternalRow computeNext() {
    while (ahead.hasNext()) {
      context.killTaskIfInterrupted();
      InternalRow slice = ahead.next();
      double value = window.add(moments(slice)).result(rolling);
      if (wanted.contains(value)) {
        output.endWith(slice);
        return output.of(left, right, value);
      }
    }
    // A reader of spilled rows closes its file at the end.
    behind.forEachRemaining(slice -> {});
    return endOfData();
  }

  private Moments moments(InternalRow slice) {
    ArrayData values = slice.getArray(TileSlices.VALUES);
    return Moments.of(values.getDouble(leftPlace), values.getDouble(rightPlace));
  }
}
