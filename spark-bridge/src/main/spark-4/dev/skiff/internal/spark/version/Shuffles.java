package dev.skiff.internal.spark.version;

import java.lang.reflect.Field;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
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
    return field().isPresent();
  }

  /** Spark 4.3 has renamed it. */
  private static Optional<Field> field() {
    return Stream.of("_shuffleManager", "_blockingShuffleManager")
        .map(name -> FieldUtils.getField(SparkEnv.class, name, true))
        .filter(Objects::nonNull)
        .findFirst();
  }

  /** Returns what to run once the context has started, so that its settings are the user's. */
  public static <T extends SortShuffleManager> Runnable replaceManager(
      SparkEnv env, Class<T> type, Function<SparkConf, T> create) {
    SparkConf conf = env.conf();
    Field field = field().orElseThrow();
    if (Defaults.call(() -> field.get(env) != null)) {
      // The context has started, and its first shuffle will look the manager up.
      return Defaults.call(
          () -> {
            field.set(env, create.apply(conf));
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
