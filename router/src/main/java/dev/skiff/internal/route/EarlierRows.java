package dev.skiff.internal.route;

import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.source.FileListing;
import java.lang.ref.SoftReference;
import java.time.Instant;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/**
 * The result of a DataFrame's first action, for a later one whose sources have changed meanwhile.
 * Spark would read its own shuffle files again, and so neither see the change nor fail on it. While
 * the files stay as they are, every action computes its rows.
 */
record EarlierRows(Instant read, SoftReference<Iterable<InternalRow>> rows) {
  Optional<Iterable<InternalRow>> ifSourcesMayHaveChanged(LogicalPlan plan) {
    return Optional.ofNullable(rows.get()).filter(kept -> Trees.exists(plan, this::mayHaveChanged));
  }

  private boolean mayHaveChanged(LogicalPlan node) {
    return node instanceof HiveTableRelation
        || (node instanceof LogicalRelation table
            && (!(table.relation() instanceof HadoopFsRelation files)
                || FileListing.mayHaveChangedSince(files, read)));
  }
}
