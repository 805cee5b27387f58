/**
 * The JVM side of the Python package. It serves results that PySpark would otherwise fetch with a
 * job.
 */
package dev.skiff.internal.python;
