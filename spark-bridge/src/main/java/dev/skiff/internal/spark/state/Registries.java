package dev.skiff.internal.spark.state;

import dev.skiff.internal.spark.reach.Fields;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.security.Security;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.execution.datasources.jdbc.DriverRegistry$;
import org.apache.spark.sql.internal.SharedState$;
import org.apache.spark.sql.jdbc.JdbcDialects$;
import org.apache.spark.sql.types.UDTRegistration$;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** What Spark, Hadoop and Java register for the whole JVM, whichever application asked for it. */
final class Registries {
  private static final String PYTHON_SOURCES =
      "org.apache.spark.sql.execution.datasources.DataSourceManager$";

  /**
   * The hooks, native libraries, sockets and settings files that Spark's libraries add on first
   * use.
   */
  private static final Pattern USUAL =
      Pattern.compile(
          "org\\.apache\\.hadoop\\.util\\.ShutdownHookManager.*"
              + "|.*\\.(so|dylib|jnilib)(\\.lck)?|.*\\.sock"
              + "|(core|hdfs|hdfs-rbf|mapred|yarn)-(default|site)\\.xml");

  private Registries() {}

  /** The first session would otherwise give the JVM's URLs its own credentials, for good. */
  static void registerUrlHandlers() {
    SharedState$.MODULE$.org$apache$spark$sql$internal$SharedState$$setFsUrlStreamHandlerFactory(
        new SparkConf(), new Configuration());
  }

  /** Returns the JVM's environment in a form that can be changed, also for its child processes. */
  @SuppressWarnings("unchecked")
  static Map<String, String> environment() {
    return (Map<String, String>) Fields.read(System.getenv(), "m");
  }

  /** Describes each registry that cannot be put back, under its name. */
  static Map<String, String> contents() throws ReflectiveOperationException {
    var unused = UDTRegistration$.MODULE$.exists(""); // Its table is lazy.
    var hooks = (Map<?, ?>) read("java.lang.ApplicationShutdownHooks", "hooks");
    return Map.of(
        "JDBC dialects",
        describe(JdbcDialects$.MODULE$, "dialects"),
        "JDBC drivers",
        describe(DriverRegistry$.MODULE$, "wrapperMap"),
        "user-defined types",
        describe(UDTRegistration$.MODULE$, "udtMap"),
        "Hadoop's default resources",
        unusual((Collection<?>) read(Configuration.class.getName(), "defaultResources")),
        "shutdown hooks",
        unusual(hooks.keySet().stream().map(hook -> hook.getClass().getName()).toList()),
        "files to delete on exit",
        unusual((Collection<?>) read("java.io.DeleteOnExitHook", "files")),
        "security providers",
        Arrays.toString(Security.getProviders()),
        "network defaults",
        Arrays.toString(
            new @Nullable Object[] {
              ProxySelector.getDefault(), Authenticator.getDefault(), CookieHandler.getDefault()
            }),
        // Java reads these once.
        "security properties",
        unusual(
            System.getProperties().stringPropertyNames().stream()
                .filter(key -> key.startsWith("javax.") || key.startsWith("java.security."))
                .map(key -> key + "=" + System.getProperty(key))
                .toList()));
  }

  private static String unusual(Collection<?> entries) {
    return List.copyOf(entries).stream()
        .map(String::valueOf)
        .filter(USUAL.asMatchPredicate().negate())
        .sorted()
        .toList()
        .toString();
  }

  private static Object read(String owner, String name) throws ReflectiveOperationException {
    return FieldUtils.readStaticField(Class.forName(owner), name, true);
  }

  private static String describe(Object owner, String name) {
    return FieldUtils.getAllFieldsList(owner.getClass()).stream()
        .filter(field -> field.getName().endsWith(name))
        .map(field -> String.valueOf(Fields.read(owner, field.getName())))
        .findFirst()
        .orElseThrow();
  }

  /** Makes the next application search Python's path for data sources. */
  static void forgetPythonSources() throws ReflectiveOperationException {
    try {
      Class<?> manager = Class.forName(PYTHON_SOURCES);
      manager
          .getMethod("dataSourceBuilders_$eq", Option.class)
          .invoke(manager.getField("MODULE$").get(null), Option.empty());
    } catch (ClassNotFoundException e) {
      // Spark 3.5 has none.
    }
  }
}
