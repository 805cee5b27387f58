/**
 * The operators that stream rows or move them between partitions, and the one that borrows Spark's.
 * Scans, joins, aggregates, sorts and windows have packages of their own.
 */
package dev.skiff.internal.operator;
