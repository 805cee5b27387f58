package dev.skiff.internal.operator.scan;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Decoder;
import dev.skiff.internal.run.Batches;
import dev.skiff.internal.run.Demand;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.run.Split;
import dev.skiff.internal.spark.Sessions;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.types.DataType;

/** Reads rows that the plan itself holds, in the slices that {@code parallelize} would make. */
public record RowScan(List<Attribute> output, List<InternalRow> rows, Demand demand)
    implements Operator {
  @Override
  public Flow open(Run run) {
    int slices = Math.min(rows.size(), Sessions.leafParallelism(run.session()));
    List<DataType> types = types();
    List<Split> splits = new ArrayList<>();
    for (int slice = 0; slice < slices; slice++) {
      List<InternalRow> part =
          rows.subList(
              (int) ((long) slice * rows.size() / slices),
              (int) ((slice + 1L) * rows.size() / slices));
      splits.add(
          new Split(
              slice,
              part.size(),
              () -> {
                Decoder decoder = new Decoder(part.iterator(), types, bytes -> run.checkpoint());
                Batches batches =
                    () ->
                        decoder.next(
                            demand.bounded() ? Math.max(1, demand.firstRows()) : Batch.ROWS);
                return batches.map(batch -> DeclaredNulls.checked(batch, output));
              }));
    }
    return new Flow(slices, splits);
  }
}
