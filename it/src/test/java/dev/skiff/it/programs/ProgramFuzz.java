package dev.skiff.it.programs;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.skiff.SkiffPlugin;
import dev.skiff.bench.race.Command;
import dev.skiff.bench.race.DataFolder;
import dev.skiff.bench.race.Decision;
import dev.skiff.bench.race.Sessions;
import dev.skiff.it.fuzz.Batch;
import dev.skiff.it.fuzz.SetUp;
import dev.skiff.it.fuzz.Shrinker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;

/** A run of the program fuzzer. A program follows from the seed and its number alone. */
public final class ProgramFuzz {
  private static final int PROGRAMS_PER_PROGRESS_LINE = 250;
  private static final int MOST_SHRUNK_PER_ASPECT = Integer.getInteger("fuzz.shrunk", 5);
  private static final Duration SHRINKING_TIME = Duration.ofSeconds(20);

  private final Consumer<String> output;
  private final Multiset<String> differences = TreeMultiset.create();
  private final Multiset<String> routes = TreeMultiset.create();
  private int unrepeatable;
  private long lastDecision = -1;

  ProgramFuzz(Consumer<String> output) {
    this.output = output;
  }

  public static void main(String[] arguments) {
    Command.exitAfter(() -> new ProgramFuzz(System.out::println).run(Batch.parse(arguments, 5000)));
  }

  /** Returns whether no program showed a difference. */
  boolean run(Batch batch) {
    Path folder = DataFolder.root().resolve("programs-" + UUID.randomUUID());
    try (Sessions sessions = startSpark()) {
      Referee referee = new Referee(sessions, folder);
      long start = System.nanoTime();
      for (int done = 1; done <= batch.count(); done++) {
        check(referee, batch.seed(), batch.first() + done - 1);
        countRoutes(sessions);
        if (done % PROGRAMS_PER_PROGRESS_LINE == 0 || done == batch.count()) {
          long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
          output.accept(
              "%d programs in %d s, %d differ".formatted(done, seconds, differences.size()));
        }
      }
    } finally {
      FileUtils.deleteQuietly(folder.toFile());
    }
    output.accept(
        "differences: %s\nnot repeatable: %d\nroutes: %s"
            .formatted(differences, unrepeatable, routes));
    return differences.isEmpty();
  }

  int localQueries() {
    return routes.count("local");
  }

  private static Sessions startSpark() {
    Sessions sessions =
        Sessions.start(
            ImmutableMap.<String, Object>builder()
                .putAll(SetUp.LOW_OVERHEAD)
                // Both sessions get cheap files and shuffles.
                .put("spark.plugins", SkiffPlugin.class.getName())
                .put("spark.sql.codegen.cache.maxEntries", 20_000)
                .buildOrThrow());
    // Programs fail on purpose.
    sessions.stock().sparkContext().setLogLevel("OFF");
    // Each scan and write serialises Hadoop's settings, of which a thousand only repeat defaults.
    Configuration hadoop = sessions.stock().sparkContext().hadoopConfiguration();
    Map<String, String> fileSystems = hadoop.getValByRegex("file\\.impl$");
    hadoop.clear();
    fileSystems.forEach(hadoop::set);
    return sessions;
  }

  private void check(Referee referee, int seed, int number) {
    Program program = Program.generate(seed, number);
    List<Difference> suspects = referee.compare(program);
    Optional<Difference> confirmed = referee.confirm(program, suspects);
    if (confirmed.isEmpty()) {
      unrepeatable += suspects.isEmpty() ? 0 : 1;
      return;
    }
    Difference difference = confirmed.get();
    output.accept(
        "DIFFERENCE in %s; repeat with: JAVA_OPTS=-Dskiff.cores=%d bin/fuzz programs 1 %d %d"
            .formatted(difference.aspect(), Sessions.THREADS, seed, number));
    boolean shrinks = differences.add(difference.aspect(), 1) < MOST_SHRUNK_PER_ASPECT;
    output.accept(
        (shrinks ? shrunk(referee, program, difference) : report(program, difference)).indent(2));
  }

  /** Shrinks by single runs, and keeps the result if it stands up to the full check. */
  private static String shrunk(Referee referee, Program program, Difference difference) {
    Program small =
        Shrinker.shrink(
            program,
            candidate ->
                referee.compare(candidate).stream()
                    .anyMatch(other -> other.aspect().equals(difference.aspect())),
            SHRINKING_TIME);
    return referee
        .confirm(small, referee.compare(small))
        .map(confirmed -> report(small, confirmed))
        .orElse(report(program, difference));
  }

  private static String report(Program program, Difference difference) {
    return program.script() + "\n" + difference;
  }

  private void countRoutes(Sessions sessions) {
    for (Decision decision : Decision.history(sessions.skiff())) {
      if (decision.id() > lastDecision) {
        lastDecision = decision.id();
        routes.add(decision.label());
      }
    }
  }
}
