package dev.skiff.internal.spark.task;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import java.util.Properties;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.Utils;
import scala.reflect.ClassTag;

/**
 * The thread-local state of the caller of an action, captured so that other threads can share it.
 */
public final class TaskEnvironment {
  private final SparkContext context;
  private final SQLConf conf;
  private final ClassLoader classLoader = Utils.getContextOrSparkClassLoader();
  private final Properties properties;

  public TaskEnvironment(SparkSession session) {
    context = session.sparkContext();
    conf = Sessions.conf(session);
    properties = context.getLocalProperties();
  }

  /** Runs work on this thread with the caller's settings and class loader. */
  public <T> T call(Supplier<T> work) {
    Thread thread = Thread.currentThread();
    ClassLoader previous = thread.getContextClassLoader();
    thread.setContextClassLoader(classLoader);
    try {
      return SQLConf.withExistingConf(conf, work::get);
    } finally {
      thread.setContextClassLoader(previous);
    }
  }

  public DriverTask newTask(int partition, int partitions) {
    return new DriverTask(context, Utils.cloneProperties(properties), partition, partitions);
  }

  /**
   * Serialises a value as Spark does to ship it to a task. Each call of the result gives a copy.
   */
  @SuppressWarnings("ReachabilityFenceUsage") // It only makes the supplier hold on to the value.
  public <T> Supplier<T> ship(T value) {
    ClassTag<Object> tag = Scala.tag(Object.class);
    java.nio.ByteBuffer bytes =
        context.env().closureSerializer().newInstance().serialize(value, tag);
    return () -> {
      @SuppressWarnings("unchecked")
      T copy =
          (T)
              context
                  .env()
                  .closureSerializer()
                  .newInstance()
                  .deserialize(bytes.duplicate(), classLoader, tag);
      // Spark destroys a broadcast once its original, which the value may hold, is unreachable.
      java.lang.ref.Reference.reachabilityFence(value);
      return copy;
    };
  }
}
