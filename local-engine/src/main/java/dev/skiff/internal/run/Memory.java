package dev.skiff.internal.run;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** The bytes, on the heap and in Arrow, that the cache and the running queries of this JVM hold. */
public final class Memory {
  private static final long SMALL_STRUCTURE = 16 << 20;
  private static final AtomicLong USED = new AtomicLong();
  private static volatile BooleanSupplier evictor = () -> false;

  private Memory() {}

  /** Sets what frees some cached bytes on demand, and returns false when it has none to free. */
  public static void evictWith(BooleanSupplier evictOne) {
    evictor = evictOne;
  }

  /** Takes bytes if the total stays within the limit, evicting from the cache as needed. */
  public static boolean tryReserve(long bytes, long limit) {
    if (bytes > limit) {
      return false;
    }
    USED.addAndGet(bytes);
    while (USED.get() > limit) {
      if (!evictor.getAsBoolean()) {
        release(bytes);
        return false;
      }
    }
    return true;
  }

  /** Takes bytes if the total stays within the limit as it is. */
  public static boolean tryReserveFree(long bytes, long limit) {
    return USED.getAndUpdate(used -> used + bytes <= limit ? used + bytes : used) + bytes <= limit;
  }

  /**
   * Returns what to reserve for a structure of this size that may grow. Arrays double, and the old
   * one lives until it is copied. For small ones, the rest of the heap has room for that.
   */
  public static long withRoomToGrow(long bytes) {
    return bytes + 2 * Math.max(0, bytes - SMALL_STRUCTURE);
  }

  public static void release(long bytes) {
    USED.addAndGet(-bytes);
  }

  public static long used() {
    return USED.get();
  }
}
