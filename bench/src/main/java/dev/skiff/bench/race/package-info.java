/**
 * Runs the same query on stock Spark and on Skiff, and records time, jobs, route and answer. The
 * demo, the benchmarks and the fuzzer are built on it.
 */
package dev.skiff.bench.race;
