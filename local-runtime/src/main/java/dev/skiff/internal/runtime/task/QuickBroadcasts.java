package dev.skiff.internal.runtime.task;

import dev.skiff.internal.spark.hook.Replacements;
import dev.skiff.internal.spark.source.QuickConfiguration;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.broadcast.BroadcastFactory;
import org.apache.spark.util.SerializableConfiguration;
import scala.reflect.ClassTag;

/** Spark's broadcasts, with Hadoop's configuration weighed and serialised in its quick form. */
public final class QuickBroadcasts implements BroadcastFactory {
  private final BroadcastFactory usual;

  private QuickBroadcasts(BroadcastFactory usual) {
    this.usual = usual;
  }

  public static void install(SparkEnv env) {
    Replacements.broadcastFactory(env, QuickBroadcasts::new);
  }

  @Override
  @SuppressWarnings("unchecked") // The value's class is the same.
  public <T> Broadcast<T> newBroadcast(
      T value, boolean isLocal, long id, boolean serializedOnly, ClassTag<T> tag) {
    if (!(value instanceof SerializableConfiguration hadoop)) {
      return usual.newBroadcast(value, isLocal, id, serializedOnly, tag);
    }
    SerializableConfiguration quick = QuickConfiguration.copyOf(hadoop);
    Broadcast<T> broadcast = usual.newBroadcast((T) quick, isLocal, id, serializedOnly, tag);
    // A local master's tasks get the driver's own object, and so see what is set in it later.
    QuickConfiguration.revert(quick, hadoop);
    return broadcast;
  }

  @Override
  public void initialize(boolean isDriver, SparkConf conf) {
    usual.initialize(isDriver, conf);
  }

  @Override
  public void unbroadcast(long id, boolean removeFromDriver, boolean blocking) {
    usual.unbroadcast(id, removeFromDriver, blocking);
  }

  @Override
  public void stop() {
    usual.stop();
  }
}
