/**
 * Translates Scala and Java functions, from their bytecode, into expressions with the JVM's
 * meaning. A row on which the function would throw fails the guard.
 */
package dev.skiff.internal.udf.jvm;
