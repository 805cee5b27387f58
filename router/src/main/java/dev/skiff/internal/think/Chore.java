package dev.skiff.internal.think;

/** Background work that can stop after any step, for as long as need be. One thread uses it. */
public interface Chore extends AutoCloseable {
  /** Works for about a millisecond, and returns whether more is left. */
  boolean step();

  /** Frees what it holds, finished or not. */
  @Override
  default void close() {}

  /** A chore with nothing to do. */
  Chore NONE = () -> false;

  /** Returns a chore of one step. */
  static Chore of(Runnable work) {
    return () -> {
      work.run();
      return false;
    };
  }
}
