/**
 * Spark's files, cached tables and table formats, listed and read by Spark's own code. Nothing here
 * parses a file.
 */
package dev.skiff.internal.spark.source;
