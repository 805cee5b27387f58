package dev.skiff.internal.spark.hook;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.reach.Fields;
import dev.skiff.internal.spark.reach.Reach;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.spark.SparkEnv;
import org.apache.spark.broadcast.BroadcastFactory;
import org.apache.spark.serializer.Serializer;

/** Replaces the parts of a starting context that no setting names, if their reaches are open. */
public final class Replacements {
  private Replacements() {}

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
