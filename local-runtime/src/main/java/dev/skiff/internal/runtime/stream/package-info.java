/** Cuts what a stream pays for each partition of each batch, however few rows it has. */
package dev.skiff.internal.runtime.stream;
