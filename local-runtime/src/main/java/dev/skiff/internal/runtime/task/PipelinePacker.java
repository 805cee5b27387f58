package dev.skiff.internal.runtime.task;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Sets;
import dev.skiff.internal.spark.Scala;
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
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.MapPartitionsRDD;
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
    Set<Object> pipelines = Sets.newIdentityHashSet();
    return value -> {
      if (enabled && value instanceof MapPartitionsRDD<?, ?> rdd) {
        Pipelines.overShuffle(rdd, MANY_PARTITIONS).ifPresent(pipelines::add);
      }
      return value instanceof SerializedLambda lambda
              && Pipelines.captured(lambda).filter(pipelines::contains).isPresent()
          ? pack(lambda)
          : value;
    };
  }

  /** An object of the user's may be shared with the rest of the task, and so cannot go apart. */
  private Object pack(Object pipeline) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream objects =
        new TaskOutput.Objects(bytes, numbers, UnaryOperator.identity()) {
          @Override
          protected void writeClassDescriptor(ObjectStreamClass type) throws IOException {
            if (!SparkClasses.contains(type.forClass())) {
              throw new NotSerializableException(type.getName());
            }
            super.writeClassDescriptor(type);
          }
        }) {
      objects.writeObject(pipeline);
    } catch (IOException e) {
      return pipeline;
    }
    return new Packed(ids.incrementAndGet(), bytes.toByteArray());
  }

  private static final class Packed
      extends AbstractFunction3<TaskContext, Object, Iterator<Object>, Iterator<Object>>
      implements Serializable {
    private static final long serialVersionUID = 1;

    private final long id;
    private final byte[] bytes;
    private transient @Nullable Function3<TaskContext, Object, Iterator<Object>, Iterator<Object>>
        unpacked;

    Packed(long id, byte[] bytes) {
      this.id = id;
      this.bytes = bytes;
    }

    /** Looking at the input may commit a stream's state, so that waits until a row is wanted. */
    @Override
    public Iterator<Object> apply(TaskContext task, Object partition, Iterator<Object> input) {
      return Scala.lazily(() -> open(task, partition, input));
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
