/**
 * Runs chores in small steps while the user is doing nothing. It knows nothing of what they do, and
 * nothing in the foreground ever waits for one.
 */
package dev.skiff.internal.idle;
