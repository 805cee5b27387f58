package dev.skiff.internal.run;

import dev.skiff.internal.spark.state.ApplicationScope;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The bytes, on the heap and in Arrow, that the cache and the running queries of an application
 * hold.
 */
public final class Memory {
  private static final long SMALL_STRUCTURE = 16 << 20;
  private final AtomicLong used = new AtomicLong();
  private volatile Reclaimable cache = Reclaimable.NOTHING;

  private Memory() {}

  public static Memory of(ApplicationScope application) {
    return application.part(Memory.class, Memory::new);
  }

  /** Bytes that are held only in case they are wanted again. */
  public interface Reclaimable {
    Reclaimable NOTHING =
        new Reclaimable() {
          @Override
          public long reclaimableBytes() {
            return 0;
          }

          @Override
          public boolean reclaimSome() {
            return false;
          }
        };

    long reclaimableBytes();

    /** Returns false when it has none to free. */
    boolean reclaimSome();
  }

  public void reclaimFrom(Reclaimable held) {
    cache = held;
  }

  /** Takes bytes if the total can stay within the limit. It evicts only if that will make room. */
  public boolean tryReserve(long bytes, long limit) {
    if (tryReserveFree(bytes, limit)) {
      return true;
    } else if (bytes > limit - pinned()) {
      return false;
    }
    used.addAndGet(bytes);
    while (used.get() > limit) {
      if (!cache.reclaimSome()) {
        release(bytes);
        return false;
      }
    }
    return true;
  }

  /** Returns the bytes that no eviction would free. */
  public long pinned() {
    return used.get() - cache.reclaimableBytes();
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
