/**
 * Puts a session's pauses to use, in small steps on one thread. It reads sources into the column
 * cache and into statistics before any query asks, and warms the JVM up.
 */
package dev.skiff.internal.think;
