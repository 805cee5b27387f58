package dev.skiff.internal.spark;

import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FrameType;
import org.apache.spark.sql.catalyst.expressions.RangeFrame$;
import org.apache.spark.sql.catalyst.expressions.UnboundedFollowing$;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;

/** The Scala objects that a window's frame is made of. Each has one instance. */
public final class FrameParts {
  public static final FrameType RANGE = RangeFrame$.MODULE$;
  public static final Expression CURRENT_ROW = CurrentRow$.MODULE$;
  public static final Expression UNBOUNDED_PRECEDING = UnboundedPreceding$.MODULE$;
  public static final Expression UNBOUNDED_FOLLOWING = UnboundedFollowing$.MODULE$;

  private FrameParts() {}
}
