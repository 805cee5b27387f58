/** Checks a query's rows against stock Spark's, as far as Spark itself fixes them. */
package dev.skiff.internal.verify;
