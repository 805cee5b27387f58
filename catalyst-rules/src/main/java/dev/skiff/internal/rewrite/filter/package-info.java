/**
 * Rewrites that drop or reorder the conjuncts of a filter. None moves a conjunct across one that
 * can fail.
 */
package dev.skiff.internal.rewrite.filter;
