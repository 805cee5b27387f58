/**
 * Makes Spark's own small jobs cheap under a local master. It installs the parts below as a context
 * starts.
 */
package dev.skiff.internal.runtime;
