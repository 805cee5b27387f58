/**
 * Finds the branch of a CASE from the value of its subject, in place of trying each WHEN. The
 * expression, its table and the reading of conditions as sets of keys belong here.
 */
package dev.skiff.internal.lookup;
