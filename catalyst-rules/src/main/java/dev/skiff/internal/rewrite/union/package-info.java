/**
 * Rewrites that turn the branches of a union into one scan, one aggregate or one table of literals.
 * They apply only where nothing above can tell.
 */
package dev.skiff.internal.rewrite.union;
