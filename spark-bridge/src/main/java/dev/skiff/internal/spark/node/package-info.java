/**
 * Base classes for expressions, plans and operators that are written in Java. They supply what
 * Spark expects of a Scala case class.
 */
package dev.skiff.internal.spark.node;
