/**
 * The rolling correlation or covariance of all pairs of columns. The table functions, the plan
 * node, the operator for Spark's tasks and the kernel are here.
 */
package dev.skiff.internal.rewrite.pairs;
