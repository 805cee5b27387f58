package dev.skiff.internal.runtime.task;

import dev.skiff.internal.spark.source.QuickConfiguration;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.serializer.SerializationDebugger;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.util.SerializableConfiguration;
import scala.reflect.ClassTag;

/** Writes what {@link TaskInput} reads. Like Spark's, it throws checked exceptions undeclared. */
final class TaskOutput extends SerializationStream {
  private final ObjectOutputStream objects;
  private final boolean explainsFailures;

  TaskOutput(
      OutputStream out, ClassNumbers numbers, PipelinePacker packer, boolean explainsFailures) {
    this.explainsFailures = explainsFailures;
    objects = Undeclared.call(() -> new Objects(out, numbers, packer.replacements()));
  }

  @Override
  public <T> SerializationStream writeObject(T value, ClassTag<T> tag) {
    try {
      objects.writeObject(value);
      return this;
    } catch (IOException e) {
      return ExceptionUtils.rethrow(
          explainsFailures && e instanceof NotSerializableException refusal
              ? SerializationDebugger.improveException(value, refusal)
              : e);
    }
  }

  @Override
  public void flush() {
    Undeclared.run(objects::flush);
  }

  @Override
  public void close() {
    Undeclared.run(objects::close);
  }

  static class Objects extends ObjectOutputStream {
    private final ClassNumbers numbers;
    private final UnaryOperator<Object> replace;

    Objects(OutputStream out, ClassNumbers numbers, UnaryOperator<Object> replace)
        throws IOException {
      super(out);
      this.numbers = numbers;
      this.replace = replace;
      enableReplaceObject(true);
    }

    @Override
    protected void writeClassDescriptor(ObjectStreamClass type) throws IOException {
      int number = numbers.numberOf(type);
      writeInt(number);
      if (number == ClassNumbers.NONE) {
        super.writeClassDescriptor(type);
      }
    }

    @Override
    protected Object replaceObject(Object value) {
      return value instanceof SerializableConfiguration hadoop
          ? QuickConfiguration.copyOf(hadoop)
          : replace.apply(value);
    }
  }
}
