/**
 * The fuzzer behind {@code bin/fuzz programs}, which compares all that a short program can see of
 * partitions and of time. A new transformation is a line in {@code Transformations} that says what
 * it leaves open, and a new action is a method in {@code Actions}.
 */
package dev.skiff.it.programs;
