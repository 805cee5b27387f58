/**
 * Runs Spark's own operators in the driver, with what a task would give them. Requests to cancel
 * jobs reach that work from here.
 */
package dev.skiff.internal.spark.task;
