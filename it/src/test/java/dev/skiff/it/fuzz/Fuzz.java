package dev.skiff.it.fuzz;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.Hashing;
import dev.skiff.it.fuzz.Trial.Verdict;
import dev.skiff.it.race.Command;
import dev.skiff.it.race.DataFolder;
import dev.skiff.it.race.Sessions;
import dev.skiff.it.race.UsageException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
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
  private final Multiset<Verdict> reported = EnumMultiset.create(Verdict.class);

  Fuzz(Sessions sessions, int seed, Consumer<String> output) {
    this.sessions = sessions;
    this.seed = seed;
    this.output = output;
  }

  public static void main(String[] arguments) {
    Command.exitAfter(
        () -> {
          if (arguments.length > 3) {
            throw new UsageException("Usage: bin/fuzz [QUERIES [SEED [FIRST]]]");
          }
          int queries = argument(arguments, 0, "a number of queries", 1, 20_000);
          int seed = argument(arguments, 1, "a seed", 0, 1);
          int first = argument(arguments, 2, "the first query's number", 0, 0);
          try (Sessions sessions = Sessions.start(SetUp.LOW_OVERHEAD)) {
            Tally tally = new Fuzz(sessions, seed, System.out::println).run(first, queries);
            System.out.println(tally);
            return tally.failures() == 0;
          }
        });
  }

  private static int argument(String[] all, int index, String meaning, int least, int otherwise) {
    return index < all.length ? Command.integer(all[index], meaning, least, 1 << 29) : otherwise;
  }

  Tally run(int first, int queries) {
    long start = System.nanoTime();
    int end = first + queries;
    for (int number = first; number < end; ) {
      int schemaEnd = Math.min(end, (number / QUERIES_PER_SCHEMA + 1) * QUERIES_PER_SCHEMA);
      runOnOneSchema(number, schemaEnd);
      number = schemaEnd;
      if (number % QUERIES_PER_PROGRESS_LINE == 0 || number == end) {
        long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
        output.accept(
            "%d queries in %d s, %d failed".formatted(number - first, seconds, tally.failures()));
      }
    }
    return tally;
  }

  private void runOnOneSchema(int first, int end) {
    Path folder = DataFolder.root().resolve("fuzz-" + UUID.randomUUID());
    try {
      Referee referee = new Referee(sessions, folder);
      for (int number = first; number < end; number++) {
        Case example = generate(seed, number);
        SetUp setUp = setUp(example, choices(seed, 'S', number));
        Trial trial = referee.trial(example, setUp);
        Verdict verdict = referee.judge(example, trial);
        tally.add(trial, verdict);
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
    List<Table> tables = TableGenerator.tables(choices(seed, 'T', number / QUERIES_PER_SCHEMA));
    FuzzQuery query = QueryGenerator.query(choices(seed, 'Q', number), tables);
    String zone = choices(seed, 'Z', number).oneOf("UTC", "America/Los_Angeles", "Asia/Kolkata");
    return new Case(tables, query, number % 2 == 0, zone);
  }

  private static Choices choices(int seed, char purpose, int number) {
    var hasher = Hashing.murmur3_128().newHasher().putInt(seed).putChar(purpose).putInt(number);
    return Choices.random(hasher.hash().asLong());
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
