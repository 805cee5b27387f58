package dev.skiff.bench.suite;

import com.google.common.base.Verify;
import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Resource;
import io.trino.tpch.TpchTable;
import java.util.List;
import java.util.function.IntFunction;

/** One of TPC-H's 22 queries, read from the generator's jar, in SQL that DuckDB accepts too. */
record TpchQuery(int number) {
  static final int COUNT = 22;

  /** For each query, one of its parameters as the jar has it, then the values for later runs. */
  private static final List<List<String>> PARAMETERS =
      List.of(
          List.of("'90'", "'68'", "'105'", "'117'"),
          List.of("= 15", "= 23", "= 38", "= 7"),
          List.of("1995-03-15", "1995-03-04", "1995-03-21", "1995-03-29"),
          List.of("1993-07-01", "1994-02-01", "1995-10-01", "1997-05-01"),
          List.of("ASIA", "EUROPE", "AMERICA", "AFRICA"),
          List.of("1994-01-01", "1993-01-01", "1995-01-01", "1997-01-01"),
          List.of("FRANCE", "JAPAN", "CANADA", "KENYA"),
          List.of("ANODIZED STEEL", "PLATED TIN", "BRUSHED COPPER", "POLISHED BRASS"),
          List.of("green", "ivory", "orchid", "salmon"),
          List.of("1993-10-01", "1993-03-01", "1994-06-01", "1994-11-01"),
          List.of("GERMANY", "PERU", "INDIA", "EGYPT"),
          List.of("1994-01-01", "1993-01-01", "1995-01-01", "1997-01-01"),
          List.of("special", "pending", "unusual", "express"),
          List.of("1995-09-01", "1993-04-01", "1996-02-01", "1997-11-01"),
          List.of("1996-01-01", "1993-05-01", "1995-08-01", "1997-03-01"),
          List.of("Brand#45", "Brand#12", "Brand#31", "Brand#54"),
          List.of("Brand#23", "Brand#14", "Brand#42", "Brand#55"),
          List.of("300", "298", "296", "294"),
          List.of("Brand#12", "Brand#21", "Brand#43", "Brand#52"),
          List.of("forest", "lemon", "navy", "wheat"),
          List.of("SAUDI ARABIA", "BRAZIL", "CHINA", "ROMANIA"),
          List.of("'13'", "'11'", "'25'", "'33'"));

  Query query() {
    return Query.sql("Q" + number, text());
  }

  /** The text for each run. The literals repeat after four runs. */
  IntFunction<String> text() {
    String text =
        Resource.text(TpchTable.class, "queries/q" + number + ".sql")
            .replaceAll("(?m)^--.*", "")
            .replaceAll("decimal '([0-9.]+)'", "$1")
            .replaceAll("date\\(('[0-9-]+')\\)", "DATE $1")
            .replaceAll("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);", "WITH $1 AS ($2)");
    List<String> values = PARAMETERS.get(number - 1);
    Verify.verify(text.contains(values.get(0)), "Q%s has no %s", number, values.get(0));
    return run -> text.replace(values.get(0), values.get(run % values.size()));
  }
}
