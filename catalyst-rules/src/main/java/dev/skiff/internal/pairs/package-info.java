/**
 * The rolling correlation or covariance of all pairs of columns, over plain arrays. The local
 * engine, Spark's tasks and {@code LocalFrame} all run this kernel.
 */
package dev.skiff.internal.pairs;
