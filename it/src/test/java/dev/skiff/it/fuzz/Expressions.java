package dev.skiff.it.fuzz;

import com.google.common.base.Splitter;
import dev.skiff.it.fuzz.Template.Kind;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes well-typed expressions over some columns by filling templates in. */
record Expressions(Choices choices, List<Column> scope) {
  private static final Pattern HOLE = Pattern.compile("\\{([^{}]+)}");
  private static final int DEPTH = 2;

  /** One of the columns as it is. */
  Column column() {
    return choices.oneOf(scope);
  }

  /** An expression of any type. */
  Column any() {
    return within(Type.ANY, DEPTH + choices.below(2));
  }

  /** Something to group, sort or partition by: most often a plain column. */
  Column key() {
    return key(Type.ORDERED);
  }

  Column key(List<Type> allowed) {
    return within(allowed, choices.percent(30) ? 1 : 0);
  }

  String of(Type type) {
    return expression(type, choices.below(DEPTH + 1));
  }

  String predicate() {
    return expression(Type.BOOLEAN, choices.between(1, DEPTH));
  }

  /** A call of an aggregate or window function, with the suffix where FILTER or OVER belongs. */
  Column call(Kind kind, String suffix) {
    return choices.nested(
        "call",
        () -> {
          Template template = choices.oneOf(Template.of(kind));
          Type variable = type(template.range());
          String sql = fill(template, variable, choices.below(DEPTH), suffix);
          return new Column(sql, template.isGeneric() ? variable : Type.valueOf(template.result()));
        });
  }

  /** One of the types, and nearly always one that a column has. */
  Type type(List<Type> allowed) {
    List<Type> present = scope.stream().map(Column::type).filter(allowed::contains).toList();
    return choices.oneOf(choices.percent(8) || present.isEmpty() ? allowed : present);
  }

  private Column within(List<Type> allowed, int depth) {
    Type type = type(allowed);
    return new Column(expression(type, depth), type);
  }

  private String expression(Type type, int depth) {
    return choices.nested(
        "expression",
        () -> {
          List<Column> columns = scope.stream().filter(column -> column.type() == type).toList();
          // With no column of the type, a conversion from another beats a constant.
          boolean deeper = depth > 0 || (depth == 0 && columns.isEmpty());
          if (!choices.percent(type == Type.BOOLEAN ? 90 : 70) || !deeper) {
            return leaf(type, columns);
          }
          Template template =
              choices.oneOf(
                  Template.of(Kind.SCALAR).stream().filter(t -> t.canGive(type)).toList());
          Type variable = template.isGeneric() ? type : type(template.range());
          String sql = fill(template, variable, depth - 1, "");
          return template.text().matches("\\w+\\([^()]*\\)") ? sql : "(" + sql + ")";
        });
  }

  private String leaf(Type type, List<Column> columns) {
    if (choices.percent(4)) {
      return literal(type);
    }
    if (!columns.isEmpty()) {
      return choices.oneOf(columns).sql();
    }
    Column other = column();
    if (type == Type.BOOLEAN && other.type() != Type.MAP) {
      return "(" + other + choices.oneOf(" <> ", " >= ", " <= ") + literal(other.type()) + ")";
    }
    return literal(type);
  }

  private String literal(Type type) {
    String literal = choices.percent(4) ? type.cast("NULL") : type.literal(choices, 12);
    return literal.startsWith("-") ? "(" + literal + ")" : literal;
  }

  private String fill(Template template, Type variable, int depth, String suffix) {
    return HOLE.matcher(template.text())
        .replaceAll(hole -> Matcher.quoteReplacement(hole(hole.group(1), variable, depth, suffix)));
  }

  private String hole(String content, Type variable, int depth, String suffix) {
    if (content.equals("@")) {
      return suffix;
    }
    if (content.contains("|")) {
      return choices.oneOf(Splitter.on('|').splitToList(content));
    }
    String name = content.replaceFirst("^[#:]", "");
    Type type = name.equals("T") ? variable : type(Type.named(name));
    return switch (content.charAt(0)) {
      case '#' -> literal(type);
      case ':' -> type.sql();
      default -> expression(type, depth);
    };
  }
}
