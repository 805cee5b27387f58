/**
 * Aggregates over a frame that rows enter at one end and leave at the other, in constant time per
 * row. The local engine and the operator for Spark's tasks share them.
 */
package dev.skiff.internal.sliding;
