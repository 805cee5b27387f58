package dev.skiff.it.udf;

import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;

/** Functions as javac compiles them, for {@code JvmUdfSuite}. */
public final class JavaFunctions {
  private JavaFunctions() {}

  /** A bean for the table {@code orders}. */
  public static final class Order {
    private long id;
    private String status;

    public long getId() {
      return id;
    }

    public void setId(long id) {
      this.id = id;
    }

    public String getStatus() {
      return status;
    }

    public void setStatus(String status) {
      this.status = status;
    }
  }

  public static FilterFunction<Row> below(int column, int bound) {
    return row -> row.getInt(column) < bound;
  }

  public static FilterFunction<Order> earlyAndSent() {
    return order -> order.getId() < 99 && "sent".equals(order.getStatus());
  }

  public static UDF2<String, Integer, String> label() {
    return (text, number) -> {
      if (text == null || number == null) {
        return text + "?" + number;
      }
      return switch (text) {
        case "a", "" -> "short " + number / 2.0;
        default -> number % 3 == 0 ? text.trim() : null;
      };
    };
  }

  public static UDF1<String, Integer> length() {
    return String::length;
  }

  /** A class, where the others are lambdas. */
  public record Scale(double factor) implements UDF1<Double, Long> {
    @Override
    public Long call(Double value) {
      return value == null ? -1 : Math.round(value * factor);
    }
  }
}
