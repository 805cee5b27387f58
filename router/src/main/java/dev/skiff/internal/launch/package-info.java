/**
 * Helps a JVM that Python has started to its first answer. It loads classes ahead of need, and
 * keeps a JVM warm from one process to the next.
 */
package dev.skiff.internal.launch;
