/**
 * The leaves of a local plan. Files and cached tables are decoded by Spark's own readers, through
 * the column cache.
 */
package dev.skiff.internal.operator.scan;
