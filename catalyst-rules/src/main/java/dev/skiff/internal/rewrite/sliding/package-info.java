/**
 * Window aggregates over a frame that rows enter at one end and leave at the other, in constant
 * time per row. The rule, the operator for Spark's tasks and the sliders are here.
 */
package dev.skiff.internal.rewrite.sliding;
