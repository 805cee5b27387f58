/**
 * Makes the plans that Spark's analyzer and optimizer would make, with less work. It runs Spark's
 * own rules in Spark's order, and skips those that a plan gives nothing to do.
 */
package dev.skiff.internal.planning;
