package dev.skiff.internal.runtime.task;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import org.apache.commons.io.input.ClassLoaderObjectInputStream;
import org.apache.spark.serializer.DeserializationStream;
import scala.reflect.ClassTag;

/** Reads what {@link TaskOutput} wrote. The loader finds the classes that have no number. */
final class TaskInput extends DeserializationStream {
  private final ObjectInputStream objects;

  TaskInput(InputStream in, ClassLoader loader, ClassNumbers numbers) {
    objects = Undeclared.call(() -> new Objects(in, loader, numbers));
  }

  @Override
  @SuppressWarnings("unchecked") // As in Spark's.
  public <T> T readObject(ClassTag<T> tag) {
    return (T) Undeclared.call(objects::readObject);
  }

  @Override
  public void close() {
    Undeclared.run(objects::close);
  }

  private static final class Objects extends ClassLoaderObjectInputStream {
    private final ClassNumbers numbers;

    Objects(InputStream in, ClassLoader loader, ClassNumbers numbers) throws IOException {
      super(loader, in);
      this.numbers = numbers;
    }

    @Override
    protected ObjectStreamClass readClassDescriptor() throws IOException, ClassNotFoundException {
      int number = readInt();
      return number == ClassNumbers.NONE ? super.readClassDescriptor() : numbers.type(number);
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass type)
        throws IOException, ClassNotFoundException {
      Class<?> known = type.forClass();
      return known == null ? super.resolveClass(type) : known;
    }
  }
}
