/**
 * The trials of Skiff's guarantees that are too long for the test suite, or that are timed. The
 * script {@code bin/soak} runs them by name.
 */
package dev.skiff.bench.soak;
