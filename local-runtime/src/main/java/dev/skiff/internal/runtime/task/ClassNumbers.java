package dev.skiff.internal.runtime.task;

import java.io.ObjectStreamClass;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Numbers Spark's classes, so that a stream need not spell out their names and fields. */
final class ClassNumbers {
  static final int NONE = -1;

  private final Map<Class<?>, Integer> numbers = new ConcurrentHashMap<>();
  private final List<ObjectStreamClass> types = new CopyOnWriteArrayList<>();

  /** A class of the user's has none, since a task may load its own copy. */
  int numberOf(ObjectStreamClass type) {
    Integer known = numbers.get(type.forClass());
    if (known != null) {
      return known;
    }
    return SparkClasses.contains(type.forClass()) ? add(type) : NONE;
  }

  private synchronized int add(ObjectStreamClass type) {
    return numbers.computeIfAbsent(
        type.forClass(),
        absent -> {
          types.add(type);
          return types.size() - 1;
        });
  }

  ObjectStreamClass type(int number) {
    return types.get(number);
  }
}
