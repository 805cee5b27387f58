/**
 * Where Skiff enters Spark's planning: its rules, strategies and table functions. It also tells who
 * is planning, and plans as Spark would without Skiff.
 */
package dev.skiff.internal.spark.hook;
