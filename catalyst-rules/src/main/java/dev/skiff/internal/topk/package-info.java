/**
 * Keeps the best few rows of each group as rows go by, in bounded memory. It knows nothing of
 * plans.
 */
package dev.skiff.internal.topk;
