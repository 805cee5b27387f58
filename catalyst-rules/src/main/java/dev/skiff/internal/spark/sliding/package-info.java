/**
 * The window operator that slides its frames in Spark's tasks. The algorithms are in {@link
 * dev.skiff.internal.sliding}.
 */
package dev.skiff.internal.spark.sliding;
