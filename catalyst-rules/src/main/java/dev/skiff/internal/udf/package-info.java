/**
 * What translating a function from Python and from JVM bytecode have in common: following its
 * branches, collecting its guard, and building expressions that never fail.
 */
package dev.skiff.internal.udf;
