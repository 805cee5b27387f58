/**
 * Cuts what a task costs before its first row: serialising it, its Hadoop configuration, and
 * compiling its code.
 */
package dev.skiff.internal.runtime.task;
