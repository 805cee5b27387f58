package dev.skiff.internal.spark.task;

import com.google.common.collect.Lists;
import dev.skiff.internal.spark.Scala;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.invoke.SerializedLambda;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;

/** Finds the user's functions in an RDD, by looking at all that Spark would ship to its tasks. */
public final class RddCode extends ObjectOutputStream {
  private static final List<String> PLATFORM =
      List.of("org.apache.spark.", "dev.skiff.internal.", "scala.", "java.", "org.json4s.");

  /** PySpark's identity function, which batches the rows of a list that is made a DataFrame. */
  private static final String REBATCHING = "RDD._reserialize.<locals>.<lambda>";

  /** PySpark joins consecutive functions into one of this name. */
  private static final String PIPELINE = "pipeline_func";

  private boolean found;

  private RddCode() throws IOException {
    super(OutputStream.nullOutputStream());
    enableReplaceObject(true);
  }

  /** Whether computing an RDD may call one. What lies below stored blocks is not computed. */
  public static boolean isUsers(RDD<?> rdd) {
    if (runsNothing(rdd)) {
      return false;
    }
    try (RddCode search = new RddCode()) {
      search.writeObject(rdd);
      return search.found;
    } catch (IOException e) {
      // Only an object of the user's would be unserialisable.
      return true;
    }
  }

  private static boolean runsNothing(RDD<?> rdd) {
    return rdd instanceof Lineage.LiteralRows || rdd.isCheckpointed() || Lineage.isStored(rdd);
  }

  @Override
  protected @Nullable Object replaceObject(Object part) {
    if (found || part instanceof Broadcast<?> || (part instanceof RDD<?> rdd && runsNothing(rdd))) {
      return null;
    } else if (part instanceof PythonFunction function) {
      found = !onlyRebatches(function);
      return null;
    }
    String type =
        part instanceof SerializedLambda lambda
            ? lambda.getCapturingClass().replace('/', '.')
            : part.getClass().getName();
    found = !part.getClass().isArray() && PLATFORM.stream().noneMatch(type::startsWith);
    return found ? null : part;
  }

  private static boolean onlyRebatches(PythonFunction function) {
    byte[] pickle =
        com.google.common.primitives.Bytes.toArray(
            Lists.transform(Scala.list(function.command()), Byte.class::cast));
    String text = new String(pickle, StandardCharsets.ISO_8859_1);
    return text.contains(REBATCHING) && !text.contains(PIPELINE);
  }
}
