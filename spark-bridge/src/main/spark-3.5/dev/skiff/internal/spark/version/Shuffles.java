package dev.skiff.internal.spark.version;

import java.util.Map;
import java.util.function.Function;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.storage.BlockManager;

/** How a plugin brings its own shuffle manager. Spark 3.5 has made one by then. */
public final class Shuffles {
  /** Finds blocks in the files of Spark's sort shuffle. */
  public static class Resolver extends IndexShuffleBlockResolver {
    protected Resolver(SparkConf conf) {
      super(conf, SparkEnv.get().blockManager(), Map.of());
    }
  }

  private Shuffles() {}

  public static boolean canBeReplaced() {
    return FieldUtils.getField(SparkEnv.class, "shuffleManager", true) != null
        && FieldUtils.getField(BlockManager.class, "shuffleManager", true) != null;
  }

  /** Returns what to run once the context has started, which is nothing here. */
  public static <T extends SortShuffleManager> Runnable replaceManager(
      SparkEnv env, Class<T> type, Function<SparkConf, T> create) {
    T manager = create.apply(env.conf());
    return Defaults.call(
        () -> {
          // The reader comes first, since it finds Spark's files too.
          FieldUtils.writeField(env.blockManager(), "shuffleManager", manager, true);
          FieldUtils.writeField(env, "shuffleManager", manager, true);
          return () -> {};
        });
  }
}
