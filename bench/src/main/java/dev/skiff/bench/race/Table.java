package dev.skiff.bench.race;

import com.google.common.base.Strings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/**
 * Prints a Markdown table, a row at a time and aligned for a terminal. {@code bin/figures} copies
 * such tables into the manual.
 */
public final class Table {
  private static final int LEAST_WIDTH = 7;

  private final List<Integer> widths = new ArrayList<>();

  /** Prints the head. The first column holds names of up to this width, and the rest figures. */
  public Table(int nameWidth, List<String> titles) {
    for (String title : titles) {
      widths.add(Math.max(title.length(), widths.isEmpty() ? nameWidth : LEAST_WIDTH));
    }
    System.out.println();
    row(titles);
    StringJoiner rule = new StringJoiner("|", "|", "|");
    for (int i = 0; i < widths.size(); i++) {
      rule.add("-".repeat(widths.get(i) + 1) + (i == 0 ? "-" : ":"));
    }
    System.out.println(rule);
  }

  public Table(int nameWidth, String... titles) {
    this(nameWidth, List.of(titles));
  }

  public void row(String... cells) {
    row(List.of(cells));
  }

  public void row(List<String> cells) {
    StringJoiner line = new StringJoiner(" | ", "| ", " |");
    for (int i = 0; i < widths.size(); i++) {
      String cell = cells.get(i).replace("|", "\\|");
      int width = widths.get(i);
      line.add(i == 0 ? Strings.padEnd(cell, width, ' ') : Strings.padStart(cell, width, ' '));
    }
    System.out.println(line);
  }

  /** Formats a measurement with the few digits that mean something. */
  public static String number(double value) {
    double size = Math.abs(value);
    return String.format(Locale.ROOT, size >= 100 ? "%,.0f" : size >= 10 ? "%.1f" : "%.2f", value);
  }

  public static String verdict(boolean answersAgree) {
    return answersAgree ? "agree" : "DIFFER";
  }

  public static String ratio(double value) {
    return number(value) + "x";
  }

  public static String percent(double share) {
    return Double.isNaN(share) ? "" : Math.round(100 * share) + "%";
  }
}
