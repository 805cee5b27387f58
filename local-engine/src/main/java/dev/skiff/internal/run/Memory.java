package dev.skiff.internal.run;

import dev.skiff.internal.spark.state.ApplicationScope;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * The bytes, on the heap and in Arrow, that the cache and the running queries of an application
 * hold.
 */
public final class Memory {
  private static final long SMALL_STRUCTURE = 16 << 20;
  private final AtomicLong used = new AtomicLong();
  private volatile BooleanSupplier evictor = () -> false;

  private Memory() {}

  public static Memory of(ApplicationScope application) {
    return application.part(Memory.class, Memory::new);
  }

  /** Sets what frees some cached bytes on demand, and returns false when it has none to free. */
  public void evictWith(BooleanSupplier evictOne) {
    evictor = evictOne;
  }

  /** Takes bytes if the total stays within the limit, evicting from the cache as needed. */
  public boolean tryReserve(long bytes, long limit) {
    if (bytes > limit) {
      return false;
    }
    used.addAndGet(bytes);
    while (used.get() > limit) {
      if (!evictor.getAsBoolean()) {
        release(bytes);
        return false;
      }
    }
    return true;
  }

  /** Takes bytes if the total stays within the limit as it is. */
  public boolean tryReserveFree(long bytes, long limit) {
    return used.getAndUpdate(held -> held + bytes <= limit ? held + bytes : held) + bytes <= limit;
  }

  /**
   * Returns what to reserve for a structure of this size that may grow. Arrays double, and the old
   * one lives until it is copied. For small ones, the rest of the heap has room for that.
   */
  public static long withRoomToGrow(long bytes) {
    return bytes + 2 * Math.max(0, bytes - SMALL_STRUCTURE);
  }

  public void release(long bytes) {
    used.addAndGet(-bytes);
  }

  public long used() {
    return used.get();
  }
}
