package dev.skiff.internal.frame;

import dev.skiff.internal.run.Memory;
import dev.skiff.internal.spark.Sessions;

/** A frame, or a change to one, does not fit the memory budget. */
final class NoRoom extends IllegalArgumentException {
  NoRoom(String need, long limit) {
    super(
        need
            + ", but spark.skiff.memory.maxBytes is "
            + Sessions.formatBytes(limit)
            + (Memory.used() > 0 ? ", with " + Sessions.formatBytes(Memory.used()) + " in use" : "")
            + ". Raise that setting, close other frames, or select fewer rows or columns.");
  }
}
