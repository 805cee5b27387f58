/**
 * The plan and the operator of the top k per group. The selection itself is in {@link
 * dev.skiff.internal.topk}.
 */
package dev.skiff.internal.spark.topk;
