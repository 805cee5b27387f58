/**
 * The rewrites, one to a class and named for what they do, with the pattern matching that they
 * share. They run on the plan that Spark's optimizer has finished with.
 */
package dev.skiff.internal.rewrite;
