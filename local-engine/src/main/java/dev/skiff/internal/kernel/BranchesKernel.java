package dev.skiff.internal.kernel;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Selection;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.column.VectorBuilder;
import dev.skiff.internal.rewrite.union.MatchingBranches;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.DataType;

/** {@link MatchingBranches}, one condition at a time. Rows with the same matches share an array. */
record BranchesKernel(List<Kernel> conditions, DataType type) implements Kernel {
  @Override
  public Vector evaluate(Batch batch) {
    long[] matches = new long[batch.size];
    for (int branch = 0; branch < conditions.size(); branch++) {
      Selection taken = conditions.get(branch).select(batch);
      int[] rows = taken.rows();
      for (int i = 0; i < taken.size; i++) {
        matches[rows[i]] |= 1L << branch;
      }
    }
    VectorBuilder arrays = VectorBuilder.of(type, conditions.size());
    Map<Long, Integer> known = new HashMap<>();
    int[] positions = new int[batch.size];
    for (int row = 0; row < batch.size; row++) {
      Integer position = known.putIfAbsent(matches[row], known.size());
      if (position == null) {
        arrays.add(MatchingBranches.positions(matches[row]));
      }
      positions[row] = position == null ? known.size() - 1 : position;
    }
    return arrays.build().gather(positions, batch.size);
  }
}
