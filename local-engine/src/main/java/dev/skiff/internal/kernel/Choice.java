package dev.skiff.internal.kernel;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Selection;
import dev.skiff.internal.column.Vector;
import java.util.List;
import org.apache.spark.sql.types.DataType;

/** CASE and IF. Each condition and each value is evaluated only on the rows that reach it. */
record Choice(List<Branch> branches, Kernel otherwise, DataType type) implements Kernel {
  record Branch(Kernel condition, Kernel value) {}

  @Override
  public Vector evaluate(Batch batch) {
    Pieces pieces = new Pieces(type, batch.size);
    Selection open = Selection.range(0, batch.size);
    for (int i = 0; i < branches.size() && open.size > 0; i++) {
      Selection taken = branches.get(i).condition().select(batch.filter(open));
      if (taken.size > 0) {
        boolean whole = open.size == batch.size;
        put(pieces, branches.get(i).value(), batch, whole ? taken : open.then(taken));
        Selection rest = taken.complement(open.size);
        open = whole ? rest : open.then(rest);
      }
    }
    put(pieces, otherwise, batch, open);
    return pieces.assemble();
  }

  private static void put(Pieces pieces, Kernel value, Batch batch, Selection rows) {
    if (rows.size == 0) {
      return;
    }
    if (value instanceof LiteralKernel) {
      pieces.fill(rows, value.evaluate(Batch.of(1)));
    } else {
      pieces.put(rows, value.evaluate(batch.filter(rows)));
    }
  }
}
