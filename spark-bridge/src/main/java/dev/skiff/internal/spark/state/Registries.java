package dev.skiff.internal.spark.state;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.sql.execution.datasources.jdbc.DriverRegistry$;
import org.apache.spark.sql.jdbc.JdbcDialects$;
import org.apache.spark.sql.types.UDTRegistration$;
import scala.Option;

/** What Spark registers for the whole JVM, whichever application asked for it. */
final class Registries {
  private static final String PYTHON_SOURCES =
      "org.apache.spark.sql.execution.datasources.DataSourceManager$";

  private Registries() {}

  /**
   * Describes the JDBC dialects, the JDBC drivers and the user-defined types, unless this Spark
   * keeps them elsewhere.
   */
  static Optional<List<String>> contents() {
    var unused = UDTRegistration$.MODULE$.exists(""); // Its table is lazy.
    try {
      return Optional.of(
          List.of(
              describe(JdbcDialects$.MODULE$, "dialects"),
              describe(DriverRegistry$.MODULE$, "wrapperMap"),
              describe(UDTRegistration$.MODULE$, "udtMap")));
    } catch (ReflectiveOperationException e) {
      return Optional.empty();
    }
  }

  private static String describe(Object owner, String name) throws ReflectiveOperationException {
    Field field =
        FieldUtils.getAllFieldsList(owner.getClass()).stream()
            .filter(each -> each.getName().endsWith(name))
            .findFirst()
            .orElseThrow(() -> new NoSuchFieldException(name));
    return String.valueOf(FieldUtils.readField(field, owner, true));
  }

  /** Makes the next application search Python's path for data sources. Returns whether it will. */
  static boolean forgetPythonSources() {
    try {
      Class<?> manager = Class.forName(PYTHON_SOURCES);
      manager
          .getMethod("dataSourceBuilders_$eq", Option.class)
          .invoke(manager.getField("MODULE$").get(null), Option.empty());
      return true;
    } catch (ClassNotFoundException e) {
      return true; // Spark 3.5 has none.
    } catch (ReflectiveOperationException e) {
      return false;
    }
  }
}
