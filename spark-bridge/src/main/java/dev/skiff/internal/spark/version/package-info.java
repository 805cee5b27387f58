/** What differs between Spark's releases. Everything outside this package links on all of them. */
package dev.skiff.internal.spark.version;
