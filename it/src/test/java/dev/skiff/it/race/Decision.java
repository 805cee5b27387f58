package dev.skiff.it.race;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** A row of skiff_history(). The reason is empty for the local route. */
public record Decision(long id, String route, String reason, long estimatedBytes, double millis)
    implements Serializable {
  /** Stands in where Skiff took no part. */
  public static final Decision NONE = new Decision(-1, "none", "", 0, Double.NaN);

  /** The session's history, oldest first. */
  public static List<Decision> history(SparkSession skiff) {
    return skiff
        .sql(
            "SELECT id, route, coalesce(reason, ''), coalesce(estimated_bytes, 0),"
                + " coalesce(millis, 0) FROM skiff_history()")
        .collectAsList()
        .stream()
        .map(
            row ->
                new Decision(
                    row.getLong(0),
                    row.getString(1),
                    row.getString(2),
                    row.getLong(3),
                    row.getDouble(4)))
        .toList();
  }

  /** The route with its reason's code, such as "spark: too_large". */
  public String label() {
    return reason.isEmpty() ? route : route + ": " + reason.replaceFirst("(?s):.*", "");
  }
}
