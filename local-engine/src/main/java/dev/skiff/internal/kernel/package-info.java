/**
 * Evaluates expressions over batches: precompiled loops for the common ones, and Spark's own code
 * for the rest. A kernel belongs to one thread.
 */
package dev.skiff.internal.kernel;
