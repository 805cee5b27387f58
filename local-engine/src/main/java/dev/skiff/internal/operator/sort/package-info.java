/**
 * Puts rows in order, wholly or for the first few. Every key is first reduced to longs with the
 * same order, which are then sorted without comparisons.
 */
package dev.skiff.internal.operator.sort;
