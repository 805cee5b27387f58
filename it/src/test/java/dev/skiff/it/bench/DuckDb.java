package dev.skiff.it.bench;

import dev.skiff.it.race.Answer;
import dev.skiff.it.race.Decision;
import dev.skiff.it.race.Lap;
import dev.skiff.it.race.Sessions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Times queries on DuckDB, over the same Parquet files and on as many threads as Spark has. */
final class DuckDb {
  private DuckDb() {}

  static List<Lap> run(Tables tables, List<String> queries) {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      statement.execute("SET autoinstall_known_extensions = false");
      statement.execute("SET threads = " + Sessions.THREADS);
      for (String name : tables.names()) {
        statement.execute(
            "CREATE VIEW %s AS FROM read_parquet('%s/*.parquet')"
                .formatted(name, tables.path(name).replace("'", "''")));
      }
      List<Lap> laps = new ArrayList<>();
      for (String query : queries) {
        long start = System.nanoTime();
        Answer answer = answer(statement, query);
        laps.add(new Lap((System.nanoTime() - start) / 1e6, Double.NaN, 0, answer, Decision.NONE));
      }
      return laps;
    } catch (SQLException e) {
      throw new IllegalStateException("DuckDB failed", e);
    }
  }

  private static Answer answer(Statement statement, String query) throws SQLException {
    try (ResultSet result = statement.executeQuery(query)) {
      int columns = result.getMetaData().getColumnCount();
      List<List<Object>> rows = new ArrayList<>();
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int column = 1; column <= columns; column++) {
          Object value = result.getObject(column);
          row.add(value == null || value instanceof Number ? value : value.toString());
        }
        rows.add(row);
      }
      return new Answer(rows);
    }
  }
}
