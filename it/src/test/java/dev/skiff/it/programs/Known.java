package dev.skiff.it.programs;

import com.google.common.collect.Sets;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** What the parity contract fixes about a DataFrame. The rest is open, and is not compared. */
record Known(Set<Fact> facts) {
  enum Fact {
    /** How many rows there are. */
    COUNT,
    /** Which rows there are. */
    ROWS,
    /** The order in which an action returns or writes them. */
    ORDER,
    /** Which partition of Spark's plan each is in. */
    PLACES,
    /** The places and the order of the rows at every operator of Spark's plan. */
    FLOW,
    /** The partitions do not come from a shuffle that adaptive execution may coalesce. */
    FILES,
    /** The rows do not depend on partitions, so all actions give the same ones. */
    AGREEMENT
  }

  static final Known ALL = new Known(EnumSet.allOf(Fact.class));

  boolean has(Fact fact) {
    return facts.contains(fact);
  }

  Known without(Fact... lost) {
    return new Known(Set.copyOf(Sets.difference(facts, Set.of(lost))));
  }

  /** Facts about where the rows are mean nothing unless the rows are known. */
  Known with(Fact... gained) {
    return has(Fact.ROWS) ? new Known(Set.copyOf(Sets.union(facts, Set.of(gained)))) : this;
  }

  Known and(Known other) {
    return new Known(Set.copyOf(Sets.intersection(facts, other.facts)));
  }

  /** After a step whose rows follow from this fact, and whose number of rows does not. */
  Known valuesFollow(Fact fact) {
    return has(fact) ? this : without(Fact.ROWS, Fact.ORDER, Fact.PLACES, Fact.FLOW, Fact.FILES);
  }

  /** After a step whose number of rows follows from this fact too. */
  Known countFollows(Fact fact) {
    return has(fact) ? this : valuesFollow(fact).without(Fact.COUNT);
  }

  /** After a shuffle whose number of partitions Spark chooses. */
  Known shuffled() {
    return without(Fact.ORDER, Fact.FILES);
  }

  /** After a sort with ties. */
  Known tied() {
    return without(Fact.ORDER, Fact.FLOW);
  }

  /** A cache, a checkpoint or an RDD has stock's rows in stock's order. */
  Known stored() {
    return has(Fact.FLOW) ? with(Fact.ORDER, Fact.FILES) : this;
  }

  /** Spark deals files to partitions by their sizes and their random names. */
  Known readBack() {
    return without(Fact.ORDER, Fact.PLACES, Fact.FLOW, Fact.FILES);
  }

  /** As much of the rows as is known. */
  String describe(List<String> rows) {
    if (has(Fact.ROWS)) {
      return (has(Fact.ORDER) ? rows : rows.stream().sorted().toList()).toString();
    }
    return has(Fact.COUNT) ? rows.size() + " rows" : "some rows";
  }
}
