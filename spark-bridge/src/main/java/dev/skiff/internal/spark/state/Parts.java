package dev.skiff.internal.spark.state;

import dev.skiff.internal.spark.Redaction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** At most one object of each class, made on first use. */
final class Parts {
  private final Map<Class<?>, Object> made = new ConcurrentHashMap<>();
  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  private boolean closed;

  <T> T get(Class<T> type, Supplier<T> create) {
    Object part = made.get(type);
    return type.cast(part != null ? part : make(type, create));
  }

  /** A part may ask for others while it is made, which {@code computeIfAbsent} forbids. */
  private synchronized Object make(Class<?> type, Supplier<?> create) {
    Object part = made.get(type);
    if (part == null) {
      part = create.get();
      made.put(type, part);
      if (part instanceof AutoCloseable resource) {
        open.push(resource);
      }
      if (closed) {
        close();
      }
    }
    return part;
  }

  <T> void replace(Class<T> type, T part) {
    made.put(type, part);
  }

  /** Closes the parts, the latest first. One that is made later is closed at once. */
  synchronized void close() {
    closed = true;
    while (!open.isEmpty()) {
      try {
        open.pop().close();
      } catch (Exception e) {
        LoggerFactory.getLogger(Parts.class)
            .warn("Could not free what an application used", Redaction.withoutMessages(e));
      }
    }
  }
}
