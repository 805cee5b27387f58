package dev.skiff.internal.spark.state;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.reach.Reach;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URISyntaxException;
import java.nio.file.Path;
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
  private final Map<String, String> registries;
  private final Map<String, String> environment = Registries.environment();
  private final Set<String> variables = Set.copyOf(environment.keySet());
  private final OwnJars ownJars = new OwnJars();
  private final Survivors survivors = new Survivors();

  private ProcessState() throws IOException, ReflectiveOperationException, URISyntaxException {
    Registries.registerUrlHandlers();
    registries = Registries.contents();
  }

  /**
   * Notes the state of a JVM in which spark-submit has run, and no context yet. Returns nothing if
   * that cannot be known.
   */
  public static Optional<ProcessState> note() {
    try {
      return Reach.JVM_REGISTRIES.fits() ? Optional.of(new ProcessState()) : Optional.empty();
    } catch (Exception | LinkageError e) {
      LoggerFactory.getLogger(ProcessState.class).error("The JVM's state is unknown", e);
      return Optional.empty();
    }
  }

  /** Gives the JVM the variables that it was started without, until it is restored. */
  public void addVariables(Map<String, String> added) {
    if (Reach.JVM_REGISTRIES.isOpen(new SparkConf())) {
      added.forEach(environment::putIfAbsent);
    }
  }

  /**
   * Whether the application that has this class loader has left something that only the JVM's exit
   * undoes. The log says what.
   */
  public boolean needsExit(ClassLoader loader) {
    Optional<String> cause;
    try {
      cause = findLasting(loader);
    } catch (Exception | LinkageError e) {
      cause = Optional.of(e.toString());
    }
    cause.ifPresent(what -> System.err.println("This JVM exits because of " + what));
    return cause.isPresent();
  }

  private Optional<String> findLasting(ClassLoader loader)
      throws IOException, ReflectiveOperationException, URISyntaxException {
    if (!Reach.JVM_REGISTRIES.isOpen(new SparkConf())) {
      return Optional.of("a closed reach");
    } else if (Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().startsWith("derby."))) {
      return Optional.of("a Derby database");
    }
    Set<String> changed =
        Maps.difference(registries, Registries.contents()).entriesDiffering().keySet();
    return changed.isEmpty()
        ? ownJars.usedBy(loader).map(Path::toString)
        : Optional.of(String.join(", ", changed));
  }

  /** Stops the application, and puts all back. Returns false if something could not be. */
  public boolean restore(ClassLoader loader)
      throws IOException, InterruptedException, ReflectiveOperationException {
    survivors.stopStreams();
    Scala.optional(SparkContext$.MODULE$.getActive()).ifPresent(SparkContext::stop);
    StateStore.stop();
    List<String> threads = survivors.stop();
    if (!threads.isEmpty()) {
      LoggerFactory.getLogger(ProcessState.class).error("These threads did not end: {}", threads);
      return false;
    }
    // Stopping has called the user's listeners and plugins.
    if (needsExit(loader)) {
      return false;
    }
    Registries.forgetPythonSources();
    org.apache.spark.sql.classic.SparkSession.clearDefaultSession();
    org.apache.hadoop.fs.FileSystem.closeAll();
    UserGroupInformation.reset();
    UserGroupInformation.setConfiguration(SparkHadoopUtil.get().conf());
    System.setProperties((Properties) properties.clone());
    List.copyOf(environment.keySet()).stream()
        .filter(name -> !variables.contains(name))
        .forEach(environment::remove);
    TimeZone.setDefault(zone);
    Locale.setDefault(locale);
    System.setOut(out);
    System.setErr(err);
    Thread.setDefaultUncaughtExceptionHandler(handler);
    return restoreLogging();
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
