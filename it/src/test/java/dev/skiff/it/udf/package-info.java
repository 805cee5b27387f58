/** Compares translated JVM functions with the originals. */
package dev.skiff.it.udf;
