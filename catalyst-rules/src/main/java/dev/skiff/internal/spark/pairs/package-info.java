/**
 * The table functions, plan and operator of the rolling statistics of all pairs. The arithmetic is
 * in {@link dev.skiff.internal.pairs}.
 */
package dev.skiff.internal.spark.pairs;
