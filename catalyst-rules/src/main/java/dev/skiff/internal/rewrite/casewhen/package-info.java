/**
 * Rewrites that find the branch of a CASE, or a member of an IN list, in a table. The expression,
 * its table and the reading of conditions as sets of keys are here too.
 */
package dev.skiff.internal.rewrite.casewhen;
