package dev.skiff.internal.spark.reach;

import org.apache.commons.lang3.reflect.FieldUtils;

/** Reads and writes the private fields that a {@link Reach} has checked. */
public final class Fields {
  private Fields() {}

  public static boolean exists(Class<?> owner, String name) {
    return FieldUtils.getField(owner, name, true) != null;
  }

  public static Object read(Object owner, String name) {
    try {
      return FieldUtils.readField(owner, name, true);
    } catch (IllegalAccessException e) {
      throw new LinkageError(name, e);
    }
  }

  public static void write(Object owner, String name, Object value) {
    try {
      FieldUtils.writeField(owner, name, value, true);
    } catch (IllegalAccessException e) {
      throw new LinkageError(name, e);
    }
  }
}
