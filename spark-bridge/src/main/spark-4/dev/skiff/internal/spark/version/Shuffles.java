package dev.skiff.internal.spark.version;

import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.shuffle.sort.SortShuffleManager;

/** How a plugin brings its own shuffle manager. Spark 4 makes the manager after its plugins. */
public final class Shuffles {
  private static final String MANAGER = "spark.shuffle.manager";

  /** Finds blocks in the files of Spark's sort shuffle. */
  public static class Resolver extends IndexShuffleBlockResolver {
    protected Resolver(SparkConf conf) {
      super(conf);
    }
  }

  private Shuffles() {}

  public static boolean canBeReplaced() {
    return FieldUtils.getField(SparkEnv.class, "_shuffleManager", true) != null;
  }

  /** Returns what to run once the context has started, so that its settings are the user's. */
  public static <T extends SortShuffleManager> Runnable replaceManager(
      SparkEnv env, Class<T> type, Function<SparkConf, T> create) {
    SparkConf conf = env.conf();
    if (env.shuffleManager() != null) {
      // The context has started, and its first shuffle will look the manager up.
      return Defaults.call(
          () -> {
            FieldUtils.writeField(env, "_shuffleManager", create.apply(conf), true);
            return () -> {};
          });
    }
    String given = conf.get(MANAGER, null);
    conf.set(MANAGER, type.getName());
    return () -> {
      // A later plugin may have named its own.
      if (conf.get(MANAGER, "").equals(type.getName())) {
        conf.remove(MANAGER);
        Optional.ofNullable(given).ifPresent(name -> conf.set(MANAGER, name));
      }
    };
  }
}
