/**
 * Puts a session's pauses to use. It notices the sources that the user works with, and owns the
 * thread that studies them and warms the JVM up.
 */
package dev.skiff.internal.think;
