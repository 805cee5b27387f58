package dev.skiff.internal.verify

import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.catalyst.expressions.{Expression, UnaryExpression}
import org.apache.spark.sql.types.{DataType, LongType}

/**
 * Adds 100 in Spark's tasks, which alone run on an executor's thread. In this package it passes for
 * Skiff's own code, and so stands for a bug.
 */
final case class Side(child: Expression) extends UnaryExpression with CodegenFallback {
  override def dataType: DataType = LongType

  override protected def nullSafeEval(id: Any): Any =
    id.asInstanceOf[Long] + (if (Thread.currentThread.getName.startsWith("Executor")) 100 else 0)

  override protected def withNewChildInternal(other: Expression): Side = Side(other)
}
