package dev.skiff.bench.soak;

import com.google.common.base.Preconditions;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.skiff.bench.race.Decision;
import dev.skiff.internal.run.FaultPoint;
import dev.skiff.internal.run.GiveUp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * Runs a query again and again, with one failure each time, until every place where it allocates or
 * reads has failed in each way that it can. Places are told apart by Skiff's frames on the stack.
 */
public final class FaultSweep {
  private static final String BUDGET = "spark.skiff.memory.maxBytes";
  private static final List<String> LOGGERS =
      List.of("dev.skiff.internal.route.Faults", "dev.skiff.internal.run.Run");

  /** A router that remembers an exceeded budget tries the plan again under another. */
  private static final AtomicLong NEXT_BUDGET = new AtomicLong(256L << 20);

  /** A way to fail. */
  public enum Failure {
    HEAP(() -> new OutOfMemoryError("injected")),
    ARROW(() -> new OutOfMemoryException("injected")),
    BUDGET(() -> GiveUp.overBudget("injected")),
    IO(() -> new IOException("injected")),
    BUG(() -> new IllegalStateException("injected"));

    @SuppressWarnings("ImmutableEnumChecker")
    private final Supplier<Throwable> create;

    Failure(Supplier<Throwable> create) {
      this.create = create;
    }

    boolean suits(Object point) {
      return switch (this) {
        case HEAP -> point instanceof FaultPoint;
        case ARROW -> point == FaultPoint.ARROW;
        case BUDGET -> point == FaultPoint.RESERVE;
        case IO -> point == FaultPoint.READ || point instanceof WatchedFileSystem.Use;
        case BUG -> point == FaultPoint.BATCH;
      };
    }
  }

  private record Place(Object point, List<String> frames) {}

  private record Injection(Place place, int pass, Failure failure) {
    @Override
    public String toString() {
      return "%s at %s, pass %d, in %s"
          .formatted(failure, place.point(), pass, place.frames().stream().limit(5).toList());
    }
  }

  private final SparkSession skiff;
  private final int passes;
  private final Set<Failure> failures;
  private final Set<Injection> tried = new HashSet<>();
  private final Multiset<Place> passed = HashMultiset.create();
  private final Multiset<String> counts = TreeMultiset.create();
  private final List<String> problems = new ArrayList<>();
  private @Nullable Injection injected;

  /**
   * The session must be the sweep's own, and should read through {@link WatchedFileSystem}.
   *
   * @param passes how many of a run's passes through each place get their turn to fail
   */
  public FaultSweep(SparkSession skiff, int passes, Set<Failure> failures) {
    this.skiff = skiff;
    this.passes = passes;
    this.failures = failures;
    skiff.conf().set("spark.skiff.strict", false);
  }

  /**
   * Sweeps one query.
   *
   * @param warmUps how often it runs before each failure, starting from an empty cache
   * @param isRight runs the query, and says whether it gave stock Spark's answer, once
   */
  public void sweep(String name, int warmUps, Callable<Boolean> isRight) {
    LOGGERS.forEach(logger -> Configurator.setLevel(logger, Level.OFF));
    tried.clear();
    try {
      Holdings before = Holdings.besidesCache(skiff);
      do {
        before = attempt(name, warmUps, isRight, before);
      } while (injected != null);
    } finally {
      LOGGERS.forEach(logger -> Configurator.setLevel(logger, Level.WARN));
    }
  }

  private Holdings attempt(String name, int warmUps, Callable<Boolean> isRight, Holdings before) {
    passed.clear();
    injected = null;
    skiff.conf().set(BUDGET, NEXT_BUDGET.incrementAndGet());
    for (int i = 0; i < warmUps; i++) {
      check(name, "before any failure", isRight);
    }
    FaultPoint.observe(this::pass);
    try {
      check(
          name,
          "with the failure",
          () -> WatchedFileSystem.watching((use, settings) -> pass(use), isRight));
    } finally {
      FaultPoint.observe(null);
    }
    skiff.conf().set(BUDGET, NEXT_BUDGET.incrementAndGet());
    check(name, "from what the failure left in the cache", isRight);
    Decision last = Iterables.getLast(Decision.history(skiff));
    if (!last.route().equals("local")) {
      problems.add("%s: route %s after %s".formatted(name, last.label(), injected));
    }
    Holdings after = Holdings.besidesCache(skiff);
    if (after.isWorseThan(before)) {
      problems.add("%s: %s became %s after %s".formatted(name, before, after, injected));
    }
    return after;
  }

  private void check(String name, String when, Callable<Boolean> isRight) {
    try {
      Preconditions.checkState(isRight.call(), "a wrong answer");
    } catch (Exception | OutOfMemoryError e) {
      problems.add("%s: %s %s: %s".formatted(name, e, when, injected));
    }
  }

  private synchronized void pass(Object point) {
    if (injected != null) {
      return;
    }
    Place place = new Place(point, frames());
    int pass = passed.add(place, 1) + 1;
    for (Failure failure : failures) {
      Injection injection = new Injection(place, pass, failure);
      if (pass <= passes && failure.suits(point) && tried.add(injection)) {
        injected = injection;
        counts.add(point instanceof FaultPoint ? point.toString() : "FILE_" + point);
        Platform.throwException(failure.create.get());
      }
    }
  }

  /** Returns the engine's frames, up to where the work was handed to a thread. */
  private static List<String> frames() {
    return StackWalker.getInstance()
        .walk(
            stack ->
                stack
                    .filter(frame -> frame.getClassName().startsWith("dev.skiff.internal."))
                    .takeWhile(frame -> !frame.getMethodName().equals("drain"))
                    .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                    .toList());
  }

  /** Returns how many failures each kind of point has had. */
  public Multiset<String> counts() {
    return counts;
  }

  public List<String> problems() {
    return problems;
  }
}
