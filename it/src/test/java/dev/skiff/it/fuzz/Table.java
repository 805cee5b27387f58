package dev.skiff.it.fuzz;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A table whose first column, id, is a unique bigint. */
record Table(String name, Storage storage, List<Column> columns, Rows rows) {
  enum Storage {
    LOCAL_RELATION,
    VIEW,
    PARQUET_FILE,
    PARQUET_FILES
  }

  sealed interface Rows {
    int count();
  }

  /** A literal for each row and column. */
  record Listed(List<List<String>> literals) implements Rows {
    @Override
    public int count() {
      return literals.size();
    }
  }

  /** A formula over the row's id for each column, for tables too long to list. */
  record Computed(int count, List<String> formulas) implements Rows {}

  /** For Parquet storage, where 0 is no limit. */
  int rowsPerFile() {
    return storage == Storage.PARQUET_FILES ? rows.count() / 3 + 1 : 0;
  }

  /** A query for the table's rows, with the wanted columns only. */
  String sql(Predicate<Column> wanted) {
    int[] kept =
        IntStream.range(0, columns.size()).filter(i -> wanted.test(columns.get(i))).toArray();
    if (rows instanceof Computed computed) {
      return select(kept, computed.formulas()::get) + " FROM range(" + rows.count() + ")";
    }
    if (rows.count() == 0) {
      return select(kept, i -> "NULL") + " WHERE false";
    }
    return select(kept, i -> columns.get(i).sql())
        + ((Listed) rows)
            .literals().stream()
                .map(row -> "(" + list(kept, row::get) + ")")
                .collect(joining(", ", " FROM VALUES ", " AS v"))
        + "("
        + list(kept, i -> columns.get(i).sql())
        + ")";
  }

  private String select(int[] kept, IntFunction<String> value) {
    return "SELECT "
        + list(kept, i -> columns.get(i).type().cast(value.apply(i)) + " AS " + columns.get(i));
  }

  private static String list(int[] kept, IntFunction<String> item) {
    return IntStream.of(kept).mapToObj(item).collect(joining(", "));
  }

  /** The table with simpler storage, or with fewer rows. The boldest changes come first. */
  List<Table> simpler() {
    List<Table> tables = new ArrayList<>();
    if (storage != Storage.LOCAL_RELATION && rows instanceof Listed) {
      tables.add(new Table(name, Storage.LOCAL_RELATION, columns, rows));
    }
    for (int cut = rows.count(); cut > 0; cut /= 2) {
      if (rows instanceof Computed computed) {
        tables.add(with(new Computed(rows.count() - cut, computed.formulas())));
        continue;
      }
      for (int start = 0; start < rows.count(); start += cut) {
        List<List<String>> rest = new ArrayList<>(((Listed) rows).literals());
        rest.subList(start, Math.min(start + cut, rest.size())).clear();
        tables.add(with(new Listed(rest)));
      }
    }
    return tables;
  }

  private Table with(Rows fewer) {
    return new Table(name, storage, columns, fewer);
  }
}
