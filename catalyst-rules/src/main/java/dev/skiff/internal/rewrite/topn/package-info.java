/**
 * Rewrites that need only the first few rows, of a result or of each group. The operator that keeps
 * them in bounded memory is here too.
 */
package dev.skiff.internal.rewrite.topn;
