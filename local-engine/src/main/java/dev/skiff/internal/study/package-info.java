/**
 * Reads a source before any query asks: into the column cache if it is small, and into statistics
 * whatever its size. Everything here is a chore, and so runs in short steps on the background
 * thread.
 */
package dev.skiff.internal.study;
