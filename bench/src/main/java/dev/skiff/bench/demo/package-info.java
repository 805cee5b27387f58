/**
 * The demo behind bin/demo. It derives a few everyday queries from a file's schema and times them
 * with and without Skiff.
 */
package dev.skiff.bench.demo;
