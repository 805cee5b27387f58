/**
 * Skiff's only door to Scala's types and to Spark's private API. Whatever a new Spark version can
 * break belongs here, behind signatures that read as plain Java.
 */
package dev.skiff.internal.spark;
