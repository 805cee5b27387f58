package dev.skiff.internal.spark.version;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.window.WindowFunctionFrame;
import scala.Function1;
import scala.Tuple2;
import scala.collection.immutable.Seq;
import scala.collection.mutable.Buffer;

/** Gives a task the frames of Spark's window operator. */
@FunctionalInterface
public interface FrameFactories extends Serializable {
  /**
   * Returns each frame's calls, and what makes the frame for a row of results. That row has a field
   * for each call of each frame, in this order.
   */
  Seq<Tuple2<Buffer<Expression>, Function1<InternalRow, WindowFunctionFrame>>> get();
}
