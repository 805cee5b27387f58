/** Hadoop's local file systems, without the processes that they start for each file. */
package dev.skiff.internal.runtime.file;
