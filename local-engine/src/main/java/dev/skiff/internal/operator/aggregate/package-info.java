/**
 * Aggregate functions, with their state in one array per function and a slot per group. Those
 * without a native form are driven through Spark's own interfaces.
 */
package dev.skiff.internal.operator.aggregate;
