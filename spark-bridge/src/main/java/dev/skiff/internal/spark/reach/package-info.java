/**
 * Lists every reach into Spark's private state, and tells builds of its classes apart. Each has a
 * check and a switch, and the feature that needs it stays off if either says no.
 */
package dev.skiff.internal.spark.reach;
