package dev.skiff.internal.cache;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import dev.skiff.internal.run.FaultPoint;
import java.nio.Buffer;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.slf4j.LoggerFactory;

/** The JVM's one Arrow allocator. Skiff keeps its own budget, so the allocator has no limit. */
public final class ArrowMemory {
  public static final String FLAGS =
      "--add-opens=java.base/java.nio=ALL-UNNAMED -Dio.netty.tryReflectionSetAccessible=true";
  private static final Supplier<Optional<BufferAllocator>> ROOT =
      Suppliers.memoize(ArrowMemory::start);

  private ArrowMemory() {}

  /** Starts Arrow on first use. If it cannot start, warns once and returns false ever after. */
  public static boolean isAvailable() {
    return ROOT.get().isPresent();
  }

  public static BufferAllocator allocator() {
    return ROOT.get().orElseThrow();
  }

  private static Optional<BufferAllocator> start() {
    String problem = "java.nio is closed to it";
    // Asking first keeps Arrow from printing a stack trace of its own.
    if (Buffer.class.getModule().isOpen("java.nio", BufferAllocator.class.getModule())) {
      try {
        // The default policy rounds each buffer up to a power of two.
        AllocationListener listener =
            new AllocationListener() {
              @Override
              public void onPreAllocation(long size) {
                FaultPoint.ARROW.pass();
              }
            };
        BufferAllocator allocator = new RootAllocator(listener, Long.MAX_VALUE, size -> size);
        allocator.buffer(Long.BYTES).close();
        return Optional.of(allocator);
      } catch (RuntimeException | LinkageError e) {
        problem = Throwables.getRootCause(e).toString();
      }
    }
    LoggerFactory.getLogger(ArrowMemory.class)
        .warn(
            "Skiff leaves every query to Spark, because Arrow cannot start in this JVM ({}). Add the JVM flags "
                + FLAGS,
            problem);
    return Optional.empty();
  }
}
