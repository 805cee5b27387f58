/**
 * The data that operators exchange: batches of lazily gathered columns, in four physical types.
 * Nothing here knows about plans or expressions.
 */
package dev.skiff.internal.column;
