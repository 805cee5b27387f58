/**
 * What every rewrite is. Each family has a package below this one, with its rules, its plan nodes,
 * its operators and its kernels.
 */
package dev.skiff.internal.rewrite;
