/** Window aggregates over a frame that rows enter at one end and leave at the other. */
package dev.skiff.internal.rewrite.sliding;
