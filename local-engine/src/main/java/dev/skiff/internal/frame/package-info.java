/**
 * The storage behind {@code LocalFrame}: writable columns in Arrow memory, and their share of the
 * budget. Every access is checked here, since the indexes come from users.
 */
package dev.skiff.internal.frame;
