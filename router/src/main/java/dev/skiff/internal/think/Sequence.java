package dev.skiff.internal.think;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Chores one after another, each made when its turn comes. More may be added on the way. */
public final class Sequence implements Chore {
  private final Deque<Supplier<Chore>> waiting = new ArrayDeque<>();
  private @Nullable Chore current;

  public void add(Supplier<Chore> chore) {
    waiting.add(chore);
  }

  public void addStep(Runnable work) {
    add(() -> Chore.of(work));
  }

  @Override
  public boolean step() {
    if (current == null && !waiting.isEmpty()) {
      current = waiting.remove().get();
    }
    if (current != null && !current.step()) {
      close();
    }
    return current != null || !waiting.isEmpty();
  }

  @Override
  public void close() {
    Chore finished = current;
    current = null;
    if (finished != null) {
      finished.close();
    }
  }
}
