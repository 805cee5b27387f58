package dev.skiff.it.fuzz;

/** SQL for a value, such as a column's name or an expression, with its type. */
record Column(String sql, Type type) {
  @Override
  public String toString() {
    return sql;
  }
}
