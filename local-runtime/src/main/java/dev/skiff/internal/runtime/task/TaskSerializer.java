package dev.skiff.internal.runtime.task;

import dev.skiff.internal.spark.hook.Replacements;
import dev.skiff.internal.spark.reach.Reach;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.util.ByteBufferInputStream;
import scala.reflect.ClassTag;

/**
 * Java's serialisation, for tasks and their reports, which never leave the JVM. Spark's classes go
 * by number, and Hadoop's configuration in its quick form.
 */
public final class TaskSerializer extends Serializer {
  private final ClassNumbers numbers = new ClassNumbers();
  private final PipelinePacker packer;
  private final boolean explainsFailures;

  private TaskSerializer(SparkConf conf) {
    packer = new PipelinePacker(numbers, Reach.PIPELINES.isOpen(conf));
    explainsFailures = conf.getBoolean("spark.serializer.extraDebugInfo", true);
  }

  public static void install(SparkEnv env) {
    if (!SparkClasses.mayBeHidden(env.conf())) {
      Replacements.taskSerializer(env, new TaskSerializer(env.conf()));
    }
  }

  PipelinePacker packer() {
    return packer;
  }

  @Override
  public SerializerInstance newInstance() {
    return new Instance(Thread.currentThread().getContextClassLoader());
  }

  private final class Instance extends SerializerInstance {
    private final ClassLoader defaultLoader;

    Instance(ClassLoader defaultLoader) {
      this.defaultLoader = defaultLoader;
    }

    @Override
    public <T> ByteBuffer serialize(T value, ClassTag<T> tag) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream(1024);
      serializeStream(bytes).writeObject(value, tag).close();
      return ByteBuffer.wrap(bytes.toByteArray());
    }

    @Override
    public <T> T deserialize(ByteBuffer bytes, ClassTag<T> tag) {
      return deserialize(bytes, defaultLoader, tag);
    }

    @Override
    public <T> T deserialize(ByteBuffer bytes, ClassLoader loader, ClassTag<T> tag) {
      return new TaskInput(new ByteBufferInputStream(bytes), loader, numbers).readObject(tag);
    }

    @Override
    public SerializationStream serializeStream(OutputStream out) {
      return new TaskOutput(out, numbers, packer, explainsFailures);
    }

    @Override
    public DeserializationStream deserializeStream(InputStream in) {
      return new TaskInput(in, defaultLoader, numbers);
    }
  }
}
