package dev.skiff.internal.spark.node;

import dev.skiff.internal.spark.Scala;
import java.util.List;
import org.json4s.JValue;
import scala.Product;
import scala.Tuple2;

/**
 * A plan node written in Java. Spark compares, prints and copies nodes as Scala's products, so its
 * arguments must match its one public constructor.
 */
interface JavaNode extends Product {
  List<Object> arguments();

  @Override
  default int productArity() {
    return arguments().size();
  }

  @Override
  default Object productElement(int index) {
    return arguments().get(index);
  }

  @Override
  default boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }

  static boolean equal(JavaNode node, Object other) {
    return node.canEqual(other) && node.arguments().equals(((JavaNode) other).arguments());
  }

  /**
   * Spark finds the fields for {@code toJSON} by Scala's reflection, which a Java class defeats.
   */
  static scala.collection.immutable.List<Tuple2<String, JValue>> noJsonFields() {
    return Scala.<Tuple2<String, JValue>>seq(List.of()).toList();
  }
}
