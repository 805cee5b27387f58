package dev.skiff.it.programs;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A variable of a program. Every DataFrame has the columns of {@link #SCHEMA}, so that any step
 * fits any other, and Spark's generated code is reused.
 *
 * @param era how often the sources or the routing had changed when it was defined
 */
record Frame(String name, Known known, int era) {
  static final String SCHEMA = "id BIGINT, k BIGINT, v BIGINT";

  Dataset<Row> in(Run run) {
    return run.get(name);
  }

  @Override
  public String toString() {
    return name;
  }
}
