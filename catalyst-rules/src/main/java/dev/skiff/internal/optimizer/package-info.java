/**
 * Runs Skiff's rewrites on the plan that Spark's optimizer has finished with. It knows their order
 * and their switches.
 */
package dev.skiff.internal.optimizer;
