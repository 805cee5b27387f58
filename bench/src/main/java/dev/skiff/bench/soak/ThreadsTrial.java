package dev.skiff.bench.soak;

import com.google.common.base.Throwables;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.skiff.Skiff;
import dev.skiff.bench.race.Answer;
import dev.skiff.bench.race.Decision;
import dev.skiff.bench.race.Sessions;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Queries the same files from many threads and sessions, while others replace the files, cache and
 * unpersist a table, and clear Skiff's cache. Each answer must be stock Spark's, under the
 * session's settings, for a version that the file had while the query ran.
 */
public final class ThreadsTrial {
  private static final int THREADS = 16;
  private static final Duration STALL = Duration.ofMinutes(2);

  /** The second session's budget is so small that its queries evict the others' columns. */
  private static final List<Map<String, String>> SETTINGS =
      List.of(
          Map.of("spark.sql.session.timeZone", "UTC"),
          Map.of("spark.sql.session.timeZone", "Asia/Tokyo", "spark.skiff.memory.maxBytes", "16m"),
          Map.of("spark.sql.session.timeZone", "America/Lima", "spark.sql.ansi.enabled", "false"));

  /** Each reads its file once, so that Spark would see one version of it too. */
  private static final List<String> QUERIES =
      List.of(
          "SELECT tag, sum(n), sum(price), max(note), sum(hour(seen)), max(unix_seconds(seen)) FROM %s GROUP BY tag",
          "SELECT n, note, unix_seconds(seen) FROM %s WHERE id = 4242",
          "SELECT id, n, hour(seen) FROM %s ORDER BY price DESC, id LIMIT 5");

  private record Question(int session, String view, String sql) {}

  /** A file that is replaced. Its n-th contents are those of version n modulo their number. */
  private static final class Changing {
    final Path path;
    final List<Path> versions;
    volatile int begun;
    volatile int finished;

    Changing(Path path, IntFunction<Path> version) throws IOException {
      this.path = path;
      versions = IntStream.range(0, Samples.VERSIONS).mapToObj(version).toList();
      Files.copy(versions.get(0), path);
    }

    /** Keeps the modification time, so that only the inode and its change time tell. */
    void replace() throws IOException {
      Path next = path.resolveSibling("next-" + path.getFileName());
      Files.copy(versions.get((finished + 1) % Samples.VERSIONS), next);
      Files.setLastModifiedTime(next, Files.getLastModifiedTime(path));
      begun = finished + 1;
      Files.move(next, path, StandardCopyOption.ATOMIC_MOVE);
      finished = begun;
    }
  }

  /** Something that is done again and again beside the queries. */
  @FunctionalInterface
  private interface Step {
    void take() throws Exception;
  }

  private final int total;
  private final Map<String, Changing> files = new LinkedHashMap<>();
  private final List<SparkSession> sessions = new ArrayList<>();
  private final List<Question> questions = new ArrayList<>();
  private final Map<Question, List<Answer>> answers = new HashMap<>();
  private final AtomicInteger asked = new AtomicInteger();
  private final Multiset<String> events = ConcurrentHashMultiset.create();
  private final Queue<String> problems = new ConcurrentLinkedQueue<>();

  private ThreadsTrial(int total) {
    this.total = total;
  }

  static List<String> run(int queries) throws Exception {
    try (Sessions root = Sessions.start(Map.of("spark.sql.shuffle.partitions", 2))) {
      ThreadsTrial trial = new ThreadsTrial(queries);
      trial.run(root, SETTINGS, QUERIES);
      System.out.println("  " + TreeMultiset.create(trial.events));
      System.out.println("  latest routes: " + trial.routes());
      return List.copyOf(trial.problems);
    }
  }

  /** Two sessions and one query leave stock Spark fewer answers to give first. */
  public static List<String> runBriefly(Sessions root, int queries) throws Exception {
    ThreadsTrial trial = new ThreadsTrial(queries);
    trial.run(root, SETTINGS.subList(0, 2), QUERIES.subList(0, 1));
    return List.copyOf(trial.problems);
  }

  private void run(Sessions root, List<Map<String, String>> settings, List<String> queries)
      throws Exception {
    Path folder = Files.createTempDirectory("skiff-soak");
    try {
      copyFiles(root, folder);
      settings.forEach(each -> addSession(root.fresh(), each, queries));
      Holdings before = Holdings.besidesCache(root.skiff());
      race();
      sessions.get(0).table("kept").unpersist(true);
      Holdings after = Holdings.besidesCache(root.skiff());
      if (after.isWorseThan(before)) {
        problems.add(before + " became " + after);
      }
      if (routes().count("local") < routes().size() / 4) {
        problems.add("few queries ran locally: " + routes());
      }
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  private void copyFiles(Sessions root, Path folder) throws IOException {
    IntFunction<Path> parquet = version -> Samples.parquet(root.stock(), version);
    IntFunction<Path> csv = version -> Samples.csv(root.stock(), version);
    files.put("big", new Changing(folder.resolve("big.parquet"), parquet));
    files.put("small", new Changing(folder.resolve("small.csv"), csv));
    // Spark's cache keeps the rows of a file that has changed, so this one never does.
    files.put("kept", new Changing(folder.resolve("kept.parquet"), parquet));
  }

  private void addSession(Sessions pair, Map<String, String> settings, List<String> queries) {
    pair.skiff().conf().set("spark.skiff.strict", true);
    pair.both().forEach(spark -> settings.forEach(spark.conf()::set));
    files.forEach(
        (view, file) -> {
          Samples.read(pair.skiff().read(), file.path).createOrReplaceTempView(view);
          for (String sql : queries) {
            Question question = new Question(sessions.size(), view, sql.formatted(view));
            questions.add(question);
            answers.put(question, stockAnswers(pair.stock(), question));
          }
        });
    sessions.add(pair.skiff());
  }

  private List<Answer> stockAnswers(SparkSession stock, Question question) {
    List<Path> versions = Objects.requireNonNull(files.get(question.view())).versions;
    List<Answer> all = new ArrayList<>();
    for (Path version : question.view().equals("kept") ? versions.subList(0, 1) : versions) {
      Samples.read(stock.read(), version).createOrReplaceTempView(question.view());
      all.add(Samples.answer(stock.sql(question.sql())));
    }
    return all;
  }

  private void race() throws InterruptedException {
    ExecutorService threads =
        Executors.newCachedThreadPool(
            new com.google.common.util.concurrent.ThreadFactoryBuilder().setDaemon(true).build());
    for (int i = 0; i < THREADS; i++) {
      Random random = new Random(i);
      threads.execute(
          () -> {
            while (asked.incrementAndGet() <= total) {
              ask(questions.get(random.nextInt(questions.size())));
            }
          });
    }
    Dataset<Row> kept = sessions.get(0).table("kept");
    threads.execute(
        every(110, "Parquet file replaced", Objects.requireNonNull(files.get("big"))::replace));
    threads.execute(
        every(70, "CSV file replaced", Objects.requireNonNull(files.get("small"))::replace));
    threads.execute(every(170, "cache cleared", () -> Skiff.clearCache(sessions.get(1))));
    threads.execute(every(130, "table cached", () -> kept.cache().count()));
    threads.execute(every(190, "table unpersisted", kept::unpersist));
    threads.shutdown();
    for (int seen = -1;
        !threads.awaitTermination(STALL.toSeconds(), TimeUnit.SECONDS);
        seen = asked.get()) {
      if (asked.get() == seen) {
        problems.add(
            "stalled: "
                + Arrays.toString(ManagementFactory.getThreadMXBean().dumpAllThreads(true, true)));
        return;
      }
    }
  }

  /** Paces a step by the queries, so that a slow machine sees the same mix as a fast one. */
  private Runnable every(int queries, String event, Step step) {
    return () -> {
      try {
        for (int due = queries; due < total; due += queries) {
          while (asked.get() < due) {
            Thread.sleep(5);
          }
          step.take();
          events.add(event);
        }
      } catch (Exception e) {
        problems.add(event + ": " + Throwables.getStackTraceAsString(e));
      }
    };
  }

  private void ask(Question question) {
    Changing file = Objects.requireNonNull(files.get(question.view()));
    int first = file.finished;
    try {
      Answer answer = Samples.answer(sessions.get(question.session()).sql(question.sql()));
      int last = file.begun;
      events.add(first == last ? "answer with one version allowed" : "answer across a change");
      if (IntStream.rangeClosed(first, last)
          .noneMatch(
              n ->
                  answer.matches(
                      Objects.requireNonNull(answers.get(question)).get(n % Samples.VERSIONS)))) {
        problems.add(
            "%s gave %s between versions %d and %d".formatted(question, answer, first, last));
      }
    } catch (Exception e) {
      // Spark's Parquet reader asks for a file's length before it opens it.
      if (file.begun != first && String.valueOf(e.getMessage()).contains("FAILED_READ_FILE")) {
        events.add("Spark's error across a change");
      } else {
        problems.add(question + ": " + Throwables.getStackTraceAsString(e));
      }
    }
  }

  private Multiset<String> routes() {
    Multiset<String> routes = TreeMultiset.create();
    sessions.forEach(spark -> Decision.history(spark).forEach(entry -> routes.add(entry.label())));

    return routes;
  }
}
