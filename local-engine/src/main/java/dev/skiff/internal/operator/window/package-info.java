/**
 * Window functions over a sorted, materialised input. Functions and frames that have no native form
 * here are borrowed from Spark by the planner.
 */
package dev.skiff.internal.operator.window;
