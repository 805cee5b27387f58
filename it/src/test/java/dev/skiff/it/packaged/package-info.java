/** Tests of the shipped jar. Each starts a JVM with only the jar, Spark and a small application. */
package dev.skiff.it.packaged;
