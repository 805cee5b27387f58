package dev.skiff.internal.spark.hook;

import dev.skiff.internal.spark.Scala;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.analysis.SimpleAnalyzer$;
import org.apache.spark.sql.catalyst.encoders.ExpressionEncoder;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SafeProjection;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.FormattedMode$;
import org.apache.spark.sql.types.StructType;

/** The parts of an action that run nothing and tell no listener. */
public final class Rehearsal {
  private Rehearsal() {}

  /** Plans a query for Spark and describes the plan, as an action does for the SQL tab. */
  public static void explain(Dataset<?> frame) {
    frame.queryExecution().explainString(FormattedMode$.MODULE$);
  }

  /** Generates and compiles the class that would turn the query's rows into the user's. */
  public static void compileDecoder(Dataset<?> frame) {
    StructType schema = frame.schema();
    Expression decoder =
        ExpressionEncoder.apply(schema)
            .resolveAndBind(
                Scala.seq(Scala.list(DataTypeUtils.toAttributes(schema))), SimpleAnalyzer$.MODULE$)
            .deserializer();
    SafeProjection.create(Scala.seq(List.of(decoder)));
  }
}
