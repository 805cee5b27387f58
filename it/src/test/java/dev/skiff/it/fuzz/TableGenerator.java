package dev.skiff.it.fuzz;

import dev.skiff.it.fuzz.Table.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Makes random tables: mostly tiny ones, and now and then one that ends near a batch boundary. */
final class TableGenerator {
  private static final int TABLES = 4;
  private static final List<Integer> TINY =
      List.of(0, 1, 2, 3, 5, 7, 8, 9, 10, 12, 14, 16, 17, 18, 20, 22, 24, 28, 31, 33);
  private static final List<Integer> LONG =
      List.of(63, 64, 65, 300, 1024, 4095, 4096, 4097, 8193, 32767, 32768, 32769, 70001);
  private static final int LONGEST_LOCAL_RELATION = 4097;

  private final Choices choices;

  private TableGenerator(Choices choices) {
    this.choices = choices;
  }

  static List<Table> tables(Choices choices) {
    TableGenerator generator = new TableGenerator(choices);
    return IntStream.range(0, TABLES).mapToObj(i -> generator.table("t" + i)).toList();
  }

  private Table table(String name) {
    List<Column> columns = new ArrayList<>(List.of(new Column("id", Type.BIGINT)));
    // Two types that all tables share give joins and set operations something to match on.
    List<Type> types = new ArrayList<>(List.of(Type.INT, Type.STRING));
    types.addAll(choices.several(2, 6, () -> choices.oneOf(Type.ANY)));
    for (Type type : types) {
      columns.add(new Column(type.name().toLowerCase(Locale.ROOT) + columns.size(), type));
    }
    Table.Rows rows = choices.percent(4) ? computed(types) : listed(types);
    return new Table(name, storage(rows), columns, rows);
  }

  private Storage storage(Table.Rows rows) {
    if (rows instanceof Table.Computed) {
      boolean tooLong = rows.count() > LONGEST_LOCAL_RELATION;
      return choices.oneOf(List.of(Storage.values()).subList(tooLong ? 1 : 0, 4));
    }
    if (choices.percent(70)) {
      return Storage.LOCAL_RELATION;
    }
    return choices.percent(25) ? Storage.PARQUET_FILES : Storage.PARQUET_FILE;
  }

  private Table.Rows listed(List<Type> types) {
    List<List<String>> pools = types.stream().map(this::pool).toList();
    List<List<String>> rows = new ArrayList<>();
    for (int id = 0, count = choices.oneOf(TINY); id < count; id++) {
      List<String> row = new ArrayList<>(List.of(id + "L"));
      pools.forEach(pool -> row.add(choices.oneOf(pool)));
      rows.add(row);
    }
    return new Table.Listed(rows);
  }

  private Table.Rows computed(List<Type> types) {
    List<String> formulas = new ArrayList<>(List.of("id"));
    types.forEach(type -> formulas.add(formula(type)));
    return new Table.Computed(choices.oneOf(LONG), formulas);
  }

  private String formula(Type type) {
    // Dividing the id gives runs of equal values, some of them longer than a batch.
    String run = choices.oneOf("id", "id", "id", "id DIV 3", "id DIV 5000");
    String hash = "hash(" + run + ", " + choices.below(1000) + ")";
    List<String> pool = pool(type);
    String few = "array(%s)[pmod(%s, %d)]".formatted(String.join(", ", pool), hash, pool.size());
    String many = type.cast(type.fromHash(hash));
    return choices.oneOf(
        few,
        few,
        many,
        "IF(id %% 11 = 0, %s, %s)".formatted(type.cast(few), many),
        "IF(id < 4096, %s, %s)".formatted(type.cast(few), many));
  }

  /** The values that a column draws from. A small pool makes keys repeat. */
  private List<String> pool(Type type) {
    int awkwardPercent = choices.oneOf(List.of(0, type == Type.STRING ? 40 : 0, 20, 50));
    int nullPercent = choices.oneOf(List.of(0, 0, 0, 0, 10, 10, 15, 15, 20, 20, 30, 90));
    return choices.several(
        3, 14, () -> choices.percent(nullPercent) ? "NULL" : type.literal(choices, awkwardPercent));
  }
}
