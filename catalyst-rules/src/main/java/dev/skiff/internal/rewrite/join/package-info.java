/**
 * Rewrites that choose the order and the build sides of inner joins from statistics. They apply
 * only where nothing can fail.
 */
package dev.skiff.internal.rewrite.join;
