package dev.skiff.internal.runtime.task;

import com.google.common.cache.CacheBuilder;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.reach.Fingerprints;
import dev.skiff.internal.spark.task.Pipelines;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.MapPartitionsRDD;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.apache.spark.sql.execution.SortExec;
import org.jspecify.annotations.Nullable;
import scala.Function3;
import scala.collection.Iterator;
import scala.runtime.AbstractFunction3;

/**
 * Leaves the generated operators above a shuffle or a stream's state serialised until a partition
 * has rows for them. A small query leaves most of its 200 partitions empty, and each would unpack
 * the plan, write the source of its projections and allocate a hash table.
 */
final class PipelinePacker {
  /** Among fewer, too few can be empty. */
  private static final int MANY_PARTITIONS = 8;

  private static final int REMEMBERED = 1000;

  /** Where Spark is embedded, its loader has the user's classes too. */
  private static final Pattern LIBRARIES =
      Pattern.compile(
          "(java|scala|org\\.apache\\.(hadoop|commons|parquet)|com\\.(univocity|fasterxml)"
              + "|dev\\.skiff\\.internal)(\\..*)?");

  private final ClassNumbers numbers;
  private final boolean enabled;
  private final AtomicLong ids = new AtomicLong();

  /** Those that have made no row of an empty partition. An aggregate without keys makes one. */
  private final Set<Long> needRows =
      Collections.newSetFromMap(
          CacheBuilder.newBuilder().maximumSize(REMEMBERED).<Long, Boolean>build().asMap());

  PipelinePacker(ClassNumbers numbers, boolean enabled) {
    this.numbers = numbers;
    this.enabled = enabled;
  }

  /**
   * Returns what one stream is to write in place of each object. It meets an RDD before its
   * function.
   */
  UnaryOperator<Object> replacements() {
    IdentityHashMap<Object, Boolean> overState = new IdentityHashMap<>();
    return value -> {
      if (enabled && value instanceof MapPartitionsRDD<?, ?> rdd) {
        Pipelines.overShuffle(rdd, MANY_PARTITIONS)
            .ifPresent(
                pipeline -> overState.put(pipeline, !(rdd.prev() instanceof ShuffledRowRDD)));
      }
      return value instanceof SerializedLambda lambda
          ? Pipelines.captured(lambda)
              .map(overState::get)
              .map(late -> pack(lambda, late))
              .orElse(value)
          : value;
    };
  }

  /**
   * An object of the user's may be shared with the rest of the task, and so cannot go apart. A sort
   * cannot be set up late: it needs the task's thread, and must free its memory only after a thread
   * that reads it has been stopped.
   */
  private static boolean mayPack(Class<?> type, boolean late) {
    if (type.isArray()) {
      return mayPack(type.getComponentType(), late);
    }
    return SparkClasses.contains(type)
        && (LIBRARIES.matcher(type.getPackageName()).matches()
            || Fingerprints.isShippedWithSpark(type))
        && !(late && type == SortExec.class);
  }

  private Object pack(Object pipeline, boolean late) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream objects =
        new TaskOutput.Objects(bytes, numbers, UnaryOperator.identity()) {
          @Override
          protected void writeClassDescriptor(ObjectStreamClass type) throws IOException {
            if (!mayPack(type.forClass(), late)) {
              throw new NotSerializableException(type.getName());
            }
            super.writeClassDescriptor(type);
          }
        }) {
      objects.writeObject(pipeline);
    } catch (IOException e) {
      return pipeline;
    }
    return new Packed(ids.incrementAndGet(), bytes.toByteArray(), late);
  }

  private static final class Packed
      extends AbstractFunction3<TaskContext, Object, Iterator<Object>, Iterator<Object>>
      implements Serializable {
    private static final long serialVersionUID = 1;

    private final long id;
    private final byte[] bytes;
    private final boolean late;
    private transient @Nullable Function3<TaskContext, Object, Iterator<Object>, Iterator<Object>>
        unpacked;

    Packed(long id, byte[] bytes, boolean late) {
      this.id = id;
      this.bytes = bytes;
      this.late = late;
    }

    /**
     * Looking at the rows of a stream's state may commit it, so that waits until a row is wanted.
     */
    @Override
    public Iterator<Object> apply(TaskContext task, Object partition, Iterator<Object> input) {
      return late ? Scala.lazily(() -> open(task, partition, input)) : open(task, partition, input);
    }

    private Iterator<Object> open(TaskContext task, Object partition, Iterator<Object> input) {
      PipelinePacker packer = ((TaskSerializer) SparkEnv.get().closureSerializer()).packer();
      boolean empty = !input.hasNext();
      if (empty && packer.needRows.contains(id)) {
        return input;
      }
      if (unpacked == null) {
        unpacked =
            new TaskInput(new ByteArrayInputStream(bytes), SparkClasses.LOADER, packer.numbers)
                .readObject(Scala.erasedTag());
      }
      Iterator<Object> output = unpacked.apply(task, partition, input);
      if (empty && !output.hasNext()) {
        packer.needRows.add(id);
        return input;
      }
      return output;
    }
  }
}
