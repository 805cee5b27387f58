package dev.skiff.it.programs;

import dev.skiff.it.programs.Trace.Point;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** A point at which Skiff's run departs from stock's. */
record Difference(Point point, Trace stock, Trace skiff) {
  private static final int WIDTH = 500;

  /** In the order of the program. */
  static List<Difference> between(Trace stock, Trace skiff) {
    List<Difference> differences = new ArrayList<>();
    for (Point point : stock.points()) {
      String expected = stock.at(point);
      String actual = skiff.at(point);
      // Skiff's actions may agree where stock's do not.
      boolean binding = !point.aspect().equals(Trace.AGREEMENT) || expected.equals(Trace.AGREES);
      if (binding && actual != null && !actual.equals(expected)) {
        differences.add(new Difference(point, stock, skiff));
      }
    }
    return differences;
  }

  String aspect() {
    return point.aspect();
  }

  boolean isAsStockIn(Trace other) {
    return stock.at(point).equals(other.at(point));
  }

  @Override
  public String toString() {
    int common = StringUtils.indexOfDifference(stock.at(point), skiff.at(point));
    return "line %d, %s\nstock: %s\nSkiff: %s"
        .formatted(point.line(), aspect(), excerpt(stock, common), excerpt(skiff, common));
  }

  private String excerpt(Trace trace, int position) {
    return StringUtils.abbreviate(
        trace.at(point) + trace.detail(point), Math.max(0, position - WIDTH / 2), WIDTH);
  }
}
