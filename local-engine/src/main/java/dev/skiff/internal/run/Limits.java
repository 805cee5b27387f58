package dev.skiff.internal.run;

import java.time.Duration;

/**
 * What one run may use.
 *
 * @param memoryBytes the limit on the cache and all running queries together
 * @param inputBytes the size up to which a source counts as small
 * @param producedRows how many rows joins and generators may make or try
 */
public record Limits(
    long memoryBytes, long inputBytes, long producedRows, Duration time, int threads) {}
