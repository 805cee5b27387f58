/**
 * Drives Spark's aggregate functions outside its operators. It serves whatever has no native
 * accumulator.
 */
package dev.skiff.internal.spark.aggregate;
