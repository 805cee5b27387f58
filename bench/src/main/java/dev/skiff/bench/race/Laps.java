package dev.skiff.bench.race;

import static java.util.stream.Collectors.joining;

import com.google.common.math.Quantiles;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** One contender's runs of one query. Warm-ups count for answers, routes and jobs, not for time. */
public record Laps(List<Lap> all, int warmUps) {
  public double median(ToDoubleFunction<Lap> measure) {
    return Quantiles.median().compute(all.stream().skip(warmUps).mapToDouble(measure).toArray());
  }

  public double millis() {
    return median(Lap::millis);
  }

  /** The time that Skiff's history records, which leaves Catalyst out. */
  public double engineMillis() {
    return median(lap -> lap.decision().millis());
  }

  public int jobs() {
    return all.stream().mapToInt(Lap::jobs).sum();
  }

  public String routes() {
    return all.stream().map(lap -> lap.decision().label()).distinct().collect(joining(", "));
  }

  /** Whether each run's answer matches the same run's of another contender. */
  public boolean agreeWith(Laps other, BiPredicate<Answer, Answer> matches) {
    return IntStream.range(0, all.size())
        .allMatch(run -> matches.test(all.get(run).answer(), other.all.get(run).answer()));
  }
}
