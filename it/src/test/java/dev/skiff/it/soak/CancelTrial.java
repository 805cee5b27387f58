package dev.skiff.it.soak;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.skiff.internal.run.FaultPoint;
import dev.skiff.it.fixture.Holdings;
import dev.skiff.it.fixture.Scheduler;
import dev.skiff.it.fixture.WatchedFileSystem;
import dev.skiff.it.race.Decision;
import dev.skiff.it.race.Sessions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** Times each way to cancel against each kind of query that would run for minutes. */
final class CancelTrial {
  private static final Duration HEAD_START = Duration.ofMillis(300);
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final String NAME = "soak";

  /** Holds up the UDFs and the remote store. It is static because UDFs are serialised. */
  private static volatile CountDownLatch over = new CountDownLatch(0);

  private record Shape(String name, String sql) {}

  private record Way(String name, BiConsumer<SparkSession, Thread> cancel) {}

  private static final List<Shape> SHAPES =
      List.of(
          new Shape("kernels", "SELECT max(id % 1001 * 3) FROM range(1000000000000)"),
          new Shape(
              "Spark's expression",
              "SELECT max(sha2(repeat(string(id), 500), 512)) FROM range(1000000000)"),
          new Shape(
              "nested loop join",
              "SELECT count(*) FROM range(500000) a JOIN range(500000) b ON (a.id + b.id) % 1000003 = 7"),
          new Shape(
              "wide window",
              "SELECT max(p) FROM (SELECT percentile(id, 0.5) OVER (ORDER BY id ROWS BETWEEN 20000 PRECEDING AND 20000 FOLLOWING) p FROM range(100000))"),
          new Shape("sleeping UDF", "SELECT sleeping(id) FROM range(0, 4, 1, 2)"),
          new Shape("UDF deaf to interrupts", "SELECT deaf(id) FROM range(0, 4, 1, 2)"),
          new Shape("store that hangs", "SELECT sum(n) FROM remote"));

  private static final List<Way> WAYS =
      List.of(
          new Way("cancelJobGroup", (spark, thread) -> spark.sparkContext().cancelJobGroup(NAME)),
          new Way(
              "cancelJobsWithTag", (spark, thread) -> spark.sparkContext().cancelJobsWithTag(NAME)),
          new Way("cancelAllJobs", (spark, thread) -> spark.sparkContext().cancelAllJobs()),
          new Way("interruptAll", (spark, thread) -> spark.interruptAll()),
          new Way("interruptTag", (spark, thread) -> spark.interruptTag(NAME)),
          new Way("Thread.interrupt", (spark, thread) -> thread.interrupt()));

  private final SparkSession skiff;
  private final List<String> problems = new ArrayList<>();

  private CancelTrial(SparkSession skiff) {
    this.skiff = skiff;
  }

  static List<String> run(int mostMillis) throws InterruptedException {
    try (Sessions sessions = Sessions.start(Map.of("spark.skiff.local.maxBytes", "1000t"))) {
      CancelTrial trial = new CancelTrial(sessions.skiff());
      trial.prepare(Samples.csv(sessions.stock(), 0));
      for (Shape shape : SHAPES) {
        long slowest = 0;
        for (Way way : WAYS) {
          slowest = Math.max(slowest, trial.millisToStop(shape, way));
        }
        System.out.printf(
            "  %-24s slowest of %d ways: %4d ms%n", shape.name(), WAYS.size(), slowest);
        if (slowest > mostMillis) {
          trial.problems.add(shape.name() + " took " + slowest + " ms to stop");
        }
      }
      trial.stopApplication();
      return trial.problems;
    }
  }

  private void prepare(Path file) {
    UDF1<Long, Long> sleeping =
        id -> {
          over.await();
          return id;
        };
    UDF1<Long, Long> deaf =
        id -> {
          Uninterruptibles.awaitUninterruptibly(over);
          return id;
        };
    skiff.udf().register("sleeping", functions.udf(sleeping, DataTypes.LongType));
    skiff.udf().register("deaf", functions.udf(deaf, DataTypes.LongType));
    skiff
        .read()
        .options(WatchedFileSystem.OPTIONS)
        .schema(Samples.SCHEMA)
        .csv("mock:" + file)
        .createOrReplaceTempView("remote");
    // Threads that start later inherit these.
    skiff.sparkContext().setLocalProperty("spark.jobGroup.id", NAME);
    skiff.sparkContext().addJobTag(NAME);
    skiff.addTag(NAME);
  }

  private long millisToStop(Shape shape, Way way) throws InterruptedException {
    String label = shape.name() + " and " + way.name();
    Holdings before = Holdings.besidesCache(skiff);
    int jobs = Scheduler.jobsSubmitted(skiff.sparkContext());
    long millis = cancel(shape, way, label);
    String route = Iterables.getLast(Decision.history(skiff)).label();
    if (!route.equals("local") || Scheduler.jobsSubmitted(skiff.sparkContext()) != jobs) {
      problems.add(label + ": Spark ran it, with route " + route);
    }
    if (skiff.sql("SELECT sum(id) FROM range(5)").first().getLong(0) != 10) {
      problems.add(label + ": the next answer was wrong");
    }
    // A detached run frees what it holds after its caller has left.
    Stopwatch waited = Stopwatch.createStarted();
    while (Holdings.besidesCache(skiff).isWorseThan(before)) {
      if (waited.elapsed(TimeUnit.SECONDS) > PATIENCE.toSeconds()) {
        problems.add(label + ": it still holds " + Holdings.besidesCache(skiff));
        break;
      }
      Thread.sleep(10);
    }
    return millis;
  }

  private void stopApplication() throws InterruptedException {
    cancel(SHAPES.get(0), new Way("stop", (spark, thread) -> spark.stop()), "stopping Spark");
  }

  @CanIgnoreReturnValue
  private long cancel(Shape shape, Way way, String label) throws InterruptedException {
    over = new CountDownLatch(1);
    CountDownLatch started = new CountDownLatch(1);
    AtomicReference<Object> outcome = new AtomicReference<>("no end");
    Thread thread = new Thread(() -> outcome.set(outcomeOf(shape)));
    thread.setDaemon(true);
    FaultPoint.observe(point -> started.countDown());
    try {
      thread.start();
      if (started.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
        Thread.sleep(HEAD_START.toMillis());
      }
      Stopwatch watch = Stopwatch.createStarted();
      way.cancel().accept(skiff, thread);
      thread.join(PATIENCE.toMillis());
      if (!(outcome.get() instanceof InterruptedException
          || (outcome.get() instanceof SparkThrowable error
              && "SPARK_JOB_CANCELLED".equals(error.getCondition())))) {
        problems.add(label + ": " + outcome.get());
      }
      return watch.elapsed(TimeUnit.MILLISECONDS);
    } finally {
      FaultPoint.observe(null);
      over.countDown();
    }
  }

  private Object outcomeOf(Shape shape) {
    try {
      return WatchedFileSystem.watching(
          (use, settings) -> Uninterruptibles.awaitUninterruptibly(over),
          () -> skiff.sql(shape.sql()).collectAsList());
    } catch (Exception e) {
      return e;
    }
  }
}
