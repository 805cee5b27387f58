package dev.skiff.internal.sink;

import com.google.common.collect.Lists;
import com.google.common.math.IntMath;
import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Weights;
import dev.skiff.internal.kernel.RowView;
import dev.skiff.internal.run.Batches;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.GiveUp;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.spark.Values;
import dev.skiff.internal.spark.task.ResultRDD;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;

/**
 * Packs each partition's rows in Spark's binary form, for a {@link ResultRDD}.
 *
 * @param free whether Spark would have chosen the partitions, so that a large one may be cut
 */
public record PartitionSink(boolean free) implements Sink<List<List<byte[]>>> {
  /** From this many rows on, generating a class to pack them pays. */
  private static final int COMPILED_ROWS = 4 * Batch.ROWS;

  /** Spark copies a broadcast's bytes while it stores them. */
  private static final int COPIES = 3;

  private record Chunk(int rows, byte[] bytes) {}

  private static final class Packer {
    final List<DataType> types;
    final RowView view;
    UnaryOperator<InternalRow> packer;
    long rows;

    Packer(List<DataType> types) {
      this.types = types;
      view = new RowView(types);
      packer = Values.packer(types);
    }

    Chunk pack(Batch batch) {
      if (rows < COMPILED_ROWS && rows + batch.size >= COMPILED_ROWS) {
        packer = Values.compiledPacker(types);
      }
      rows += batch.size;
      return new Chunk(
          batch.size,
          ResultRDD.pack(batch.size, row -> (UnsafeRow) packer.apply(view.at(batch, row))));
    }
  }

  @Override
  public List<List<byte[]>> take(Run run, Operator result) {
    Flow flow = run.open(result);
    List<DataType> types = result.types();
    List<List<Chunk>> splits =
        run.parallel(
            flow.splits(),
            flow.work(),
            split -> {
              Packer packer = run.perThread(Packer.class, () -> new Packer(types));
              List<Chunk> chunks = new ArrayList<>();
              Batches batches = split.open();
              for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
                run.checkpoint();
                run.reserve(
                    COPIES
                        * (Long.BYTES * (2L + batch.width()) * batch.size
                            + Weights.ofCopies(batch)));
                Batch rows = batch;
                chunks.add(GiveUp.onError(() -> packer.pack(rows)));
              }
              return chunks;
            });
    List<List<Chunk>> partitions =
        Stream.<List<Chunk>>generate(ArrayList::new).limit(flow.partitions()).toList();
    for (int i = 0; i < splits.size(); i++) {
      partitions.get(flow.splits().get(i).partition()).addAll(splits.get(i));
    }
    return partitions.stream()
        .flatMap(chunks -> cut(run, chunks).stream())
        .<List<byte[]>>map(chunks -> chunks.stream().map(Chunk::bytes).toList())
        .toList();
  }

  private List<List<Chunk>> cut(Run run, List<Chunk> chunks) {
    int count = free ? run.partitionsFor(chunks.stream().mapToLong(Chunk::rows).sum()) : 1;
    return count == 1
        ? List.of(chunks)
        : Lists.partition(chunks, IntMath.divide(chunks.size(), count, RoundingMode.CEILING));
  }
}
