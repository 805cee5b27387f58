/** Spark's files, cached tables and table formats, listed and read by Spark's own code. */
package dev.skiff.internal.spark.source;
