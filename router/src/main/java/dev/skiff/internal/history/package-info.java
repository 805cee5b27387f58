/**
 * Tells users what Skiff did: the history of queries, the table functions, and the notes in {@code
 * explain}.
 */
package dev.skiff.internal.history;
