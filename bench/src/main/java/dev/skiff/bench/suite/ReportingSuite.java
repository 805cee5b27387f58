package dev.skiff.bench.suite;

import dev.skiff.bench.race.DataFolder;
import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Report;
import dev.skiff.bench.race.Resource;
import dev.skiff.bench.race.Rival;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;

/** Reports over a retailer's star schema, each timed on its first and only run. */
final class ReportingSuite extends FreshJvmSuite {
  /** A line "-- name", then a statement that ends in a semicolon. */
  private static final Pattern STATEMENT = Pattern.compile("(?m)^-- (.+)\\R([^;]+);");

  private record Statement(String name, String sql) {}

  private final List<Statement> reports;

  ReportingSuite(List<String> arguments) {
    super("reporting", arguments, 0, 1);
    reports = Bench.chosen(statements("reports.sql"), arguments);
  }

  @Override
  Tables tables(SparkSession spark) {
    List<Statement> tables = statements("retail.sql");
    Path folder =
        DataFolder.generated(
            "retail",
            target -> {
              for (Statement table : tables) {
                spark.sql(table.sql()).write().parquet(target.resolve(table.name()).toString());
              }
            });
    return new Tables(folder, tables.stream().map(Statement::name).toList());
  }

  @Override
  List<Query> queries() {
    return reports.stream().map(report -> Query.sql(report.name(), run -> report.sql())).toList();
  }

  @Override
  public boolean run() {
    Tables tables = prepare();
    List<Race> races = race(Rival.available());
    System.out.printf("First runs, on %.1f MB of Parquet%n", tables.megabytes());
    Report report = new Report(races.stream().map(Race::name).toList()).withEngineColumns();
    races.forEach(report::add);
    return report.finish();
  }

  private static List<Statement> statements(String resource) {
    return STATEMENT
        .matcher(Resource.text(ReportingSuite.class, resource))
        .results()
        .map(match -> new Statement(match.group(1), match.group(2)))
        .toList();
  }
}
