/**
 * What is known about the values in files, and the sizes of plans that follow from it. All of it
 * may be stale or sampled, so it only ever chooses between plans that give the same answer.
 */
package dev.skiff.internal.statistics;
