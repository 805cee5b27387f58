/** Keeps small shuffles in memory, in the bytes that Spark's files would hold. */
package dev.skiff.internal.runtime.shuffle;
