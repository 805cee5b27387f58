/**
 * What Skiff shows in Spark's UI and in its plans: a tab, the operators of a local query, and the
 * user's line.
 */
package dev.skiff.internal.spark.ui;
