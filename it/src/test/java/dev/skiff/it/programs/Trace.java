package dev.skiff.it.programs;

import java.util.LinkedHashMap;
import java.util.Map;

/** What one run of a program saw, as far as the parity contract fixes it. */
final class Trace {
  /** One aspect of one step, such as the partitions or the calls of the user's code. */
  record Point(int line, String aspect) {}

  static final String OUTCOME = "outcome";
  static final String SUCCESS = "success";
  static final String AGREEMENT = "agreement with the first action";
  static final String AGREES = "the same rows";

  private final Map<Point, String> seen = new LinkedHashMap<>();
  private final Map<Point, String> details = new LinkedHashMap<>();

  void add(Point point, String value) {
    seen.put(point, value);
  }

  /** The detail is printed, and not compared. */
  void add(Point point, String value, String detail) {
    add(point, value);
    details.put(point, ": " + detail);
  }

  Iterable<Point> points() {
    return seen.keySet();
  }

  /** Null where the run did not look. */
  String at(Point point) {
    return seen.get(point);
  }

  String detail(Point point) {
    return details.getOrDefault(point, "");
  }
}
