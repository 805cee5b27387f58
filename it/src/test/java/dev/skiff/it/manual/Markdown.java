package dev.skiff.it.manual;

/** Builds a Markdown table of text. */
final class Markdown {
  private final StringBuilder text = new StringBuilder();

  Markdown(String... titles) {
    row(titles);
    text.append("|---".repeat(titles.length)).append("|\n");
  }

  void row(String... cells) {
    for (String cell : cells) {
      text.append(cell.isEmpty() ? "| " : "| " + cell.replace("|", "\\|") + " ");
    }
    text.append("|\n");
  }

  static String code(String text) {
    return "`" + text + "`";
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
