package dev.skiff.internal.run;

import java.util.function.LongConsumer;

/**
 * The reservation of one growing structure. Tell it the current size, and it reserves the growth.
 */
public final class Gauge implements LongConsumer {
  private final Run run;
  private long held;

  Gauge(Run run) {
    this.run = run;
  }

  @Override
  public void accept(long size) {
    long bytes = Memory.withRoomToGrow(size);
    if (bytes > held) {
      run.reserve(bytes - held);
      held = bytes;
    }
  }

  /** Gives back all but this much, once the structure has stopped growing. */
  public void settle(long size) {
    if (size < held) {
      run.release(held - size);
      held = size;
    }
  }
}
