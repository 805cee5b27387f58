/**
 * The benchmark suites behind bin/bench, with their data. A suite is a class that implements {@code
 * Suite} and has a line in {@code Bench}.
 */
package dev.skiff.bench.suite;
