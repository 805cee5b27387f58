package dev.skiff.internal.statistics;

import java.util.Map;

/** The rows of some files, and a summary of their columns by name. */
public record SourceStatistics(double rows, Map<String, ColumnStatistics> columns) {}
