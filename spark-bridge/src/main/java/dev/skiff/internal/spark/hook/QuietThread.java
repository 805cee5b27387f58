package dev.skiff.internal.spark.hook;

import com.google.common.collect.MapMaker;
import dev.skiff.internal.spark.reach.Reach;
import java.util.Collections;
import java.util.Set;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Filter;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.filter.AbstractFilter;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Drops what Spark's readers log on the background thread. A warning about a file that nobody has
 * queried would appear in the middle of the user's typing.
 */
public final class QuietThread {
  public static final String NAME = "skiff-think";

  private QuietThread() {}

  public static void silence(SQLConf conf) {
    if (Reach.ROOT_LOGGER.isOpen(conf)) {
      Silencer.install();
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
