/**
 * Owns Skiff's state: one scope for each application, and one for each session. What a scope holds
 * ends with it.
 */
package dev.skiff.internal.spark.state;
