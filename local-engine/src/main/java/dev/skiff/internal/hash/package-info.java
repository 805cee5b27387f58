/**
 * Numbers distinct keys densely, for grouping and joining. Every key column is first reduced to
 * longs, so the tables themselves know no data types.
 */
package dev.skiff.internal.hash;
