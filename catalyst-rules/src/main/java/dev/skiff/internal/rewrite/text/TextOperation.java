package dev.skiff.internal.rewrite.text;

import java.io.Serializable;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The part of a {@link TextFunction} that works on bytes. */
public sealed interface TextOperation extends Serializable
    permits SplitField, MatchText, ReplaceText {
  /** The answer for a string that only Spark's own expression gets right. */
  Object ASK_SPARK = new Object();

  /** Returns a value, which may be a view of the string's bytes, or {@link #ASK_SPARK}. */
  @Nullable Object apply(UTF8String string);

  /** Returns the call as EXPLAIN shows it. */
  String describe(String subject);
}
