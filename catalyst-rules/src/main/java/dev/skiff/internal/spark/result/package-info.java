/**
 * The physical node of a query that runs in the driver. Its rows go from here to actions, frames
 * and Connect clients.
 */
package dev.skiff.internal.spark.result;
