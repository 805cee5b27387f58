/**
 * Skiff's only door to Scala's types, behind signatures that read as plain Java. What differs
 * between Spark's releases is in {@code spark.version}.
 */
package dev.skiff.internal.spark;
