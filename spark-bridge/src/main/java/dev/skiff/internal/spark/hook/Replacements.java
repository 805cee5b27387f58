package dev.skiff.internal.spark.hook;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.SparkActivity;
import dev.skiff.internal.spark.reach.Fields;
import dev.skiff.internal.spark.reach.Reach;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.broadcast.BroadcastFactory;
import org.apache.spark.internal.plugin.PluginContainer;
import org.apache.spark.serializer.Serializer;
import scala.Option;

/** Replaces the parts of a starting context that no setting names, if their reaches are open. */
public final class Replacements {
  private static final String PLUGINS = "spark.plugins";

  private Replacements() {}

  /**
   * Starts a plugin in a context that has started already, unless that has run a job or has
   * plugins.
   */
  public static void startPlugin(SparkContext context, String name) {
    SparkConf conf = context.conf();
    if (Reach.LATE_PLUGIN.isOpen(conf)
        && !conf.contains(PLUGINS)
        && SparkActivity.jobsStarted(context) == 0
        && Fields.read(context, "_plugins").equals(Option.empty())) {
      conf.set(PLUGINS, name);
      try {
        Option<PluginContainer> plugins =
            PluginContainer.apply(context, Scala.map(context.resources()));
        Fields.write(context, "_plugins", plugins);
        plugins.get().registerMetrics(context.applicationId());
      } finally {
        conf.remove(PLUGINS);
      }
      Fields.write(
          context.dagScheduler(),
          "closureSerializer",
          context.env().closureSerializer().newInstance());
    }
  }

  public static void taskSerializer(SparkEnv env, Serializer serializer) {
    if (Reach.TASK_SERIALIZER.isOpen(env.conf())) {
      Fields.write(env, "closureSerializer", serializer);
    }
  }

  public static void broadcastFactory(SparkEnv env, UnaryOperator<BroadcastFactory> replace) {
    if (Reach.BROADCASTS.isOpen(env.conf())) {
      var usual = (BroadcastFactory) Fields.read(env.broadcastManager(), "broadcastFactory");
      Fields.write(env.broadcastManager(), "broadcastFactory", replace.apply(usual));
    }
  }

  /** Returns the folder of {@code SparkFiles}, which the caller must now delete. */
  public static Optional<String> takeFolderOfFiles(SparkEnv env) {
    if (!Reach.LOCAL_FILES.isOpen(env.conf())) {
      return Optional.empty();
    }
    Optional<String> folder = Scala.optional(env.driverTmpDir());
    env.driverTmpDir_$eq(Scala.option(null));
    return folder;
  }

  public static void rawFileSystem(SparkEnv env, LocalFileSystem local, FileSystem raw) {
    if (Reach.LOCAL_FILES.isOpen(env.conf())) {
      Fields.write(local, "fs", raw);
    }
  }
}
