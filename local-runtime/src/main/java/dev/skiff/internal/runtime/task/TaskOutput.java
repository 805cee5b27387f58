package dev.skiff.internal.runtime.task;

import dev.skiff.internal.spark.source.QuickConfiguration;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.serializer.SerializationDebugger;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.util.SerializableConfiguration;
import scala.reflect.ClassTag;

/** Writes what {@link TaskInput} reads. Like Spark's, it throws checked exceptions undeclared. */
final class TaskOutput extends SerializationStream {
  private final ObjectOutputStream objects;
  private final boolean explainsFailures;

  TaskOutput(OutputStream out, ClassNumbers numbers, boolean explainsFailures) {
    this.explainsFailures = explainsFailures;
    try {
      objects = new Objects(out, numbers);
    } catch (IOException e) {
      throw ExceptionUtils.<RuntimeException>rethrow(e);
    }
  }

  @Override
  public <T> SerializationStream writeObject(T value, ClassTag<T> tag) {
    try {
      objects.writeObject(value);
      return this;
    } catch (NotSerializableException e) {
      return ExceptionUtils.rethrow(
          explainsFailures ? SerializationDebugger.improveException(value, e) : e);
    } catch (IOException e) {
      return ExceptionUtils.rethrow(e);
    }
  }

  @Override
  public void flush() {
    try {
      objects.flush();
    } catch (IOException e) {
      ExceptionUtils.rethrow(e);
    }
  }

  @Override
  public void close() {
    try {
      objects.close();
    } catch (IOException e) {
      ExceptionUtils.rethrow(e);
    }
  }

  private static final class Objects extends ObjectOutputStream {
    private final ClassNumbers numbers;

    Objects(OutputStream out, ClassNumbers numbers) throws IOException {
      super(out);
      this.numbers = numbers;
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
          : value;
    }
  }
}
