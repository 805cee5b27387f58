package dev.skiff.bench.suite;

import com.google.common.base.Preconditions;
import com.google.common.collect.Iterators;
import dev.skiff.bench.race.DataFolder;
import dev.skiff.bench.race.UsageException;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.math.BigDecimal;
import java.sql.Date;
import java.time.LocalDate;
import java.util.Iterator;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** TPC-H's tables as Parquet, with money and quantities as decimals. */
final class TpchData {
  private TpchData() {}

  static double parseScale(String argument) {
    return UsageException.parse(
        argument,
        "a scale from 0.001 to 100",
        text -> {
          double scale = Double.parseDouble(text);
          Preconditions.checkArgument(0.001 <= scale && scale <= 100);
          return scale;
        });
  }

  static Tables tables(double scale, SparkSession spark) {
    var names = TpchTable.getTables().stream().map(TpchTable::getTableName).toList();
    var folder =
        DataFolder.generated(
            "tpch-" + scale,
            target -> {
              for (String name : names) {
                generate(spark, name, scale).write().parquet(target.resolve(name).toString());
              }
            });
    return new Tables(folder, names);
  }

  /** A table is one file up to scale 0.25, and gains a file for each further quarter. */
  private static Dataset<Row> generate(SparkSession spark, String name, double scale) {
    int parts = name.equals("nation") || name.equals("region") ? 1 : (int) Math.ceil(scale * 4);
    StructType schema = new StructType();
    for (TpchColumn<?> column : TpchTable.getTable(name).getColumns()) {
      schema = schema.add(column.getColumnName(), type(column));
    }
    FlatMapFunction<Long, Row> generator =
        part -> rows(TpchTable.getTable(name), scale, part.intValue(), parts);
    return spark.range(1, parts + 1, 1, parts).flatMap(generator, Encoders.row(schema));
  }

  private static <E extends TpchEntity> Iterator<Row> rows(
      TpchTable<E> table, double scale, int part, int parts) {
    return Iterators.transform(
        table.createGenerator(scale, part, parts).iterator(),
        entity ->
            RowFactory.create(
                table.getColumns().stream().map(column -> value(column, entity)).toArray()));
  }

  private static String type(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> "bigint";
      case INTEGER -> "int";
      case DATE -> "date";
      case DOUBLE -> "decimal(12,2)";
      case VARCHAR -> "string";
    };
  }

  private static <E extends TpchEntity> Object value(TpchColumn<E> column, E entity) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> column.getIdentifier(entity);
      case INTEGER -> column.getInteger(entity);
      case DATE -> Date.valueOf(LocalDate.ofEpochDay(column.getDate(entity)));
      case DOUBLE -> BigDecimal.valueOf(Math.round(column.getDouble(entity) * 100), 2);
      case VARCHAR -> column.getString(entity);
    };
  }
}
