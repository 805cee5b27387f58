package dev.skiff.internal.spark.state;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.skiff.internal.spark.Scala;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.internal.Logging$;
import org.apache.spark.sql.execution.streaming.state.StateStore;
import org.apache.spark.sql.internal.SharedState$;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What an application can leave behind in a JVM beyond its {@code SparkContext}, as it was at one
 * moment.
 */
public final class ProcessState {
  private final Properties properties = (Properties) System.getProperties().clone();
  private final TimeZone zone = TimeZone.getDefault();
  private final Locale locale = Locale.getDefault();
  private final PrintStream out = System.out;
  private final PrintStream err = System.err;
  private final Thread.@Nullable UncaughtExceptionHandler handler =
      Thread.getDefaultUncaughtExceptionHandler();
  private final LoggerContext logging = (LoggerContext) LogManager.getContext(false);
  private final Configuration logSettings = logging.getConfiguration();
  private final Map<String, Optional<Level>> levels =
      ImmutableMap.copyOf(
          Maps.transformValues(
              logSettings.getLoggers(), logger -> Optional.ofNullable(logger.getExplicitLevel())));
  private final Set<String> appenders =
      Set.copyOf(logSettings.getRootLogger().getAppenders().keySet());
  private final @Nullable Level shellLevel = Logging$.MODULE$.sparkShellThresholdLevel();
  private final Optional<List<String>> registries = Registries.contents();
  private final Survivors survivors = new Survivors();

  /** Notes the state of a JVM in which spark-submit has run, and no context yet. */
  public ProcessState() {
    // The first session would otherwise give the JVM's URLs its own credentials, for good.
    SharedState$.MODULE$.org$apache$spark$sql$internal$SharedState$$setFsUrlStreamHandlerFactory(
        new SparkConf(), new org.apache.hadoop.conf.Configuration());
  }

  /**
   * Whether something is running that no application can stop: the database of an embedded Hive
   * metastore.
   */
  public static boolean hasEmbeddedDatabase() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().startsWith("derby."));
  }

  /** Stops the application, and puts all back. Returns false if something could not be. */
  public boolean restore() throws IOException, InterruptedException {
    if (hasEmbeddedDatabase()) {
      return false;
    }
    // A context whose process was killed goes on starting, and can be stopped only afterwards.
    while (Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(ProcessState::startsContext)) {
      Thread.sleep(50);
    }
    survivors.stopStreams();
    Scala.optional(SparkContext$.MODULE$.getActive()).ifPresent(SparkContext::stop);
    StateStore.stop();
    List<String> threads = survivors.stop();
    if (!threads.isEmpty()) {
      LoggerFactory.getLogger(ProcessState.class).error("These threads did not end: {}", threads);
      return false;
    }
    org.apache.spark.sql.classic.SparkSession.clearDefaultSession();
    org.apache.hadoop.fs.FileSystem.closeAll();
    UserGroupInformation.reset();
    UserGroupInformation.setConfiguration(SparkHadoopUtil.get().conf());
    System.setProperties((Properties) properties.clone());
    TimeZone.setDefault(zone);
    Locale.setDefault(locale);
    System.setOut(out);
    System.setErr(err);
    Thread.setDefaultUncaughtExceptionHandler(handler);
    return restoreLogging()
        && Registries.forgetPythonSources()
        && registries.isPresent()
        && registries.equals(Registries.contents());
  }

  private static boolean startsContext(StackTraceElement frame) {
    return frame.getClassName().equals(SparkContext.class.getName())
        && frame.getMethodName().equals("<init>");
  }

  private boolean restoreLogging() {
    for (String name : List.copyOf(logSettings.getLoggers().keySet())) {
      if (levels.containsKey(name)) {
        logSettings.getLoggerConfig(name).setLevel(levels.get(name).orElse(null));
      } else {
        logSettings.removeLogger(name);
      }
    }
    Logging$.MODULE$.sparkShellThresholdLevel_$eq(shellLevel);
    logging.updateLoggers();
    return logging.getConfiguration() == logSettings
        && appenders.equals(logSettings.getRootLogger().getAppenders().keySet());
  }
}
