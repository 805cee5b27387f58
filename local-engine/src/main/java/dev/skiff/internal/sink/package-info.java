/**
 * Where the result of a run goes: the rows of an action, or the partitions of an RDD. Files and
 * cached tables are written from the latter.
 */
package dev.skiff.internal.sink;
