package dev.skiff.it.fuzz;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.skiff.bench.race.Command;
import dev.skiff.bench.race.DataFolder;
import dev.skiff.bench.race.Sessions;
import dev.skiff.it.fuzz.Trial.Verdict;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;

/** A run of the fuzzer. A query follows from the seed and its number alone. */
public final class Fuzz {
  private static final int QUERIES_PER_SCHEMA = 50;
  private static final int QUERIES_PER_PROGRESS_LINE = 1000;
  private static final int MOST_SHRUNK_PER_VERDICT = Integer.getInteger("fuzz.shrunk", 5);
  private static final Duration SHRINKING_TIME = Duration.ofSeconds(20);

  private final Sessions sessions;
  private final int seed;
  private final Consumer<String> output;
  private final Tally tally = new Tally();
  private final Multiset<Verdict> reported = ConcurrentHashMultiset.create();
  private int done;

  Fuzz(Sessions sessions, int seed, Consumer<String> output) {
    this.sessions = sessions;
    this.seed = seed;
    this.output = output;
  }

  public static void main(String[] arguments) {
    Command.exitAfter(
        () -> {
          Batch batch = Batch.parse(arguments, 20_000);
          try (Sessions sessions = Sessions.start(SetUp.LOW_OVERHEAD)) {
            Tally tally =
                new Fuzz(sessions, batch.seed(), System.out::println)
                    .run(batch.first(), batch.count());
            System.out.println(tally);
            return tally.failures() == 0;
          }
        });
  }

  Tally run(int first, int queries) {
    long start = System.nanoTime();
    int end = first + queries;
    ExecutorService threads =
        Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
    // Each schema has sessions of its own, so several can run at once.
    IntStream.rangeClosed(first / QUERIES_PER_SCHEMA, (end - 1) / QUERIES_PER_SCHEMA)
        .mapToObj(
            schema ->
                CompletableFuture.runAsync(
                    () ->
                        runOnOneSchema(
                            Math.max(first, schema * QUERIES_PER_SCHEMA),
                            Math.min(end, (schema + 1) * QUERIES_PER_SCHEMA),
                            start,
                            queries),
                    threads))
        .toList()
        .forEach(CompletableFuture::join);
    threads.shutdown();
    return tally;
  }

  private synchronized void count(Trial trial, Verdict verdict, long start, int queries) {
    tally.add(trial, verdict);
    if (++done % QUERIES_PER_PROGRESS_LINE == 0 || done == queries) {
      long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
      output.accept("%d queries in %d s, %d failed".formatted(done, seconds, tally.failures()));
    }
  }

  private void runOnOneSchema(int first, int end, long start, int queries) {
    Path folder = DataFolder.root().resolve("fuzz-" + UUID.randomUUID());
    try {
      Referee referee = new Referee(sessions, folder);
      for (int number = first; number < end; number++) {
        Case example = generate(seed, number);
        SetUp setUp = setUp(example, Choices.random(seed, 'S', number));
        Trial trial = referee.trial(example, setUp);
        Verdict verdict = referee.judge(example, trial);
        count(trial, verdict, start, queries);
        if (verdict != Verdict.SAME && verdict != Verdict.ALLOWED_DIFFERENCE) {
          output.accept("%s; repeat with: bin/fuzz 1 %d %d".formatted(verdict, seed, number));
          if (reported.add(verdict, 1) < MOST_SHRUNK_PER_VERDICT) {
            output.accept(shrunk(referee, example, setUp, trial).indent(2));
          }
        }
      }
    } finally {
      FileUtils.deleteQuietly(folder.toFile());
    }
  }

  static Case generate(int seed, int number) {
    List<Table> tables =
        TableGenerator.tables(Choices.random(seed, 'T', number / QUERIES_PER_SCHEMA));
    FuzzQuery query = QueryGenerator.query(Choices.random(seed, 'Q', number), tables);
    String zone =
        Choices.random(seed, 'Z', number).oneOf("UTC", "America/Los_Angeles", "Asia/Kolkata");
    return new Case(
        tables, query, number % 2 == 0, zone, Action.of(Choices.random(seed, 'A', number)));
  }

  private static SetUp setUp(Case example, Choices choices) {
    boolean compilingPays = example.tablesUsed().stream().anyMatch(t -> t.rows().count() > 30_000);
    if (!compilingPays && choices.percent(90)) {
      return SetUp.INTERPRETED;
    }
    return choices.percent(90) ? SetUp.COMPILED : SetUp.DEFAULT;
  }

  /** Shrinks under the cheap set-up, and keeps the result if it stands up to the full check. */
  private static String shrunk(Referee referee, Case example, SetUp setUp, Trial trial) {
    Case small =
        Shrinker.shrink(
            example, candidate -> referee.trial(candidate, setUp).resembles(trial), SHRINKING_TIME);
    Trial smallTrial = referee.trial(small, setUp);
    return referee.judge(small, smallTrial) == trial.verdict()
        ? small.script() + "\n" + smallTrial.describe()
        : example.script() + "\n" + trial.describe();
  }
}
