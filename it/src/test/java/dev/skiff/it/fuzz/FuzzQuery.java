package dev.skiff.it.fuzz;

/**
 * A generated query, and how its answers are to be compared.
 *
 * @param ordered whether the order of its rows is part of the answer
 * @param seesPartitions whether its values depend on how the input is partitioned, as rand's do
 */
record FuzzQuery(String sql, boolean ordered, boolean seesPartitions, ChoiceTree choices) {}
