package dev.skiff.internal.route;

import dev.skiff.internal.plan.LocalPlan;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import java.io.IOException;
import java.util.Optional;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.CollectMetrics;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapGroups;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.OverwritePartitionsDynamic;
import org.apache.spark.sql.connector.write.V1Write;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.execution.command.DataWritingCommand;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.execution.datasources.WriteFiles;
import scala.Option;

/**
 * The part of a plan that the engine may compute, and what takes its rows.
 *
 * @param plan the whole plan, or what lies below the operators that must be Spark's own
 */
record RoutedPart(LogicalPlan plan, Taker taker) {
  enum Taker {
    /** An action, or whoever asks for the whole plan's RDD. */
    ACTION,
    /** Operators that make JVM objects, as for {@code rdd}. */
    OBJECTS,
    /** {@code observe}, which counts the rows that Spark's own operators pull. */
    OBSERVER,
    WRITER
  }

  static RoutedPart of(LogicalPlan whole) {
    RoutedPart part = new RoutedPart(whole, Taker.ACTION);
    for (LogicalPlan node = whole; node.children().size() == 1; node = node.children().head()) {
      LogicalPlan child = node.children().head();
      if (node instanceof CollectMetrics) {
        part = new RoutedPart(child, Taker.OBSERVER);
      } else if (node == part.plan && (node instanceof WriteFiles || writesItsChild(node))) {
        part = new RoutedPart(child, Taker.WRITER);
      } else if (node == part.plan
          && LocalPlan.givesObjects(node)
          && !(node instanceof MapGroups)) {
        part = new RoutedPart(child, Taker.OBJECTS);
      }
    }
    return part;
  }

  private static boolean writesItsChild(LogicalPlan command) {
    return command instanceof DataWritingCommand
        || write(command).filter(write -> !(write instanceof V1Write)).isPresent();
  }

  /** Whether a command will find its folder taken, and so never ask for a row. */
  static boolean writesNothing(SparkSession session, LogicalPlan command) {
    if (!(command instanceof InsertIntoHadoopFsRelationCommand insert)
        || (insert.mode() != SaveMode.Ignore && insert.mode() != SaveMode.ErrorIfExists)) {
      return false;
    }
    var hadoop =
        Sessions.classic(session).sessionState().newHadoopConfWithOptions(insert.options());
    try {
      return insert.outputPath().getFileSystem(hadoop).exists(insert.outputPath());
    } catch (IOException e) {
      // The command meets the same failure before it writes.
      return true;
    }
  }

  /** Whether a command runs its query as another, which is routed in its turn. */
  static boolean delegates(LogicalPlan command) {
    return command instanceof SaveIntoDataSourceCommand
        || write(command).filter(V1Write.class::isInstance).isPresent();
  }

  /** Changes of single rows are left out: their scans decide which files are replaced. */
  private static Optional<Write> write(LogicalPlan command) {
    return Scala.optional(
        command instanceof AppendData append
            ? append.write()
            : command instanceof OverwriteByExpression overwrite
                ? overwrite.write()
                : command instanceof OverwritePartitionsDynamic dynamic
                    ? dynamic.write()
                    : Option.empty());
  }
}
