package dev.skiff.it.fuzz;

import static java.util.Comparator.comparingInt;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** All that it takes to repeat one comparison. */
record Case(List<Table> tables, FuzzQuery query, boolean ansi, String timeZone, Action action)
    implements Shrinker.Shrinkable<Case> {
  /** The case that these tables and choices generate, under the same settings. */
  Case regenerated(List<Table> otherTables, ChoiceTree choices) {
    FuzzQuery other = QueryGenerator.query(Choices.replay(choices), otherTables);
    return new Case(otherTables, other, ansi, timeZone, action);
  }

  /** The query goes first, since a shorter one often needs fewer tables. */
  @Override
  public List<Case> smaller() {
    return Stream.concat(shorterQueries(), smallerTables()).toList();
  }

  private Stream<Case> shorterQueries() {
    return query.choices().simpler().stream()
        .map(choices -> regenerated(tables, choices))
        .filter(candidate -> candidate.length() < length())
        .sorted(comparingInt(Case::length));
  }

  private Stream<Case> smallerTables() {
    return tablesUsed().stream()
        .flatMap(
            table ->
                table.simpler().stream()
                    .map(simpler -> ChoiceTree.replaced(tables, tables.indexOf(table), simpler)))
        .map(simpler -> regenerated(simpler, query.choices()));
  }

  private int length() {
    return query.sql().length();
  }

  List<Table> tablesUsed() {
    return tables.stream().filter(table -> mentions(table.name())).toList();
  }

  private boolean mentions(String word) {
    return Pattern.compile("\\b" + word + "\\b").matcher(query.sql()).find();
  }

  /** The case as SQL statements, without the tables and columns that the query does not use. */
  @Override
  public String script() {
    StringBuilder script = new StringBuilder();
    script.append("SET spark.sql.ansi.enabled = ").append(ansi).append(";\n");
    script.append("SET TIME ZONE '").append(timeZone).append("';\n");
    for (Table table : tablesUsed()) {
      boolean anyUsed = table.columns().stream().anyMatch(column -> mentions(column.sql()));
      String rows =
          table.sql(column -> anyUsed ? mentions(column.sql()) : column.sql().equals("id"));
      script.append(
          switch (table.storage()) {
            case LOCAL_RELATION, VIEW ->
                "CREATE TEMP VIEW %s AS %s;\n".formatted(table.name(), rows);
            case PARQUET_FILE, PARQUET_FILES ->
                ("CREATE TABLE %s USING parquet OPTIONS (maxRecordsPerFile %d)"
                        + " AS SELECT /*+ COALESCE(1) */ * FROM (%s);\n")
                    .formatted(table.name(), table.rowsPerFile(), rows);
          });
    }
    return script.append(query.sql()).append("; -- and then ").append(action).toString();
  }
}
