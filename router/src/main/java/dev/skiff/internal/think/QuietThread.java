package dev.skiff.internal.think;

import com.google.common.collect.MapMaker;
import java.util.Collections;
import java.util.Set;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Filter;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.filter.AbstractFilter;

/**
 * Drops what Spark's readers log on the background thread. A warning about a file that nobody has
 * queried would appear in the middle of the user's typing.
 */
final class QuietThread {
  static final String NAME = "skiff-think";

  private QuietThread() {}

  static void silence() {
    try {
      Silencer.install();
    } catch (LinkageError e) {
      // The application has replaced Spark's logging, and filters its own.
    }
  }

  private static final class Silencer extends AbstractFilter {
    private static final Set<LoggerConfig> FILTERED =
        Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

    static void install() {
      if (LogManager.getContext(false) instanceof LoggerContext logging) {
        LoggerConfig root = logging.getConfiguration().getRootLogger();
        if (FILTERED.add(root)) {
          root.addFilter(new Silencer());
        }
      }
    }

    @Override
    public Filter.Result filter(LogEvent event) {
      return NAME.equals(event.getThreadName())
              && !String.valueOf(event.getLoggerName()).startsWith("dev.skiff.")
          ? Filter.Result.DENY
          : Filter.Result.NEUTRAL;
    }
  }
}
