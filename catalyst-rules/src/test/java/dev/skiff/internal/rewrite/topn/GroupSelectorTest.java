package dev.skiff.internal.rewrite.topn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.junit.jupiter.api.Test;

/** Rows are a group, a value to order by, and a position in the input. */
class GroupSelectorTest {
  private static final Comparator<InternalRow> BY_VALUE =
      Comparator.comparingLong(row -> row.getLong(1));

  private final Random random = new Random(1);

  @Test
  void keepsEveryRowWithinTheLimitAndTheOrderOfTies() {
    for (int trial = 0; trial < 600; trial++) {
      List<UnsafeRow> input =
          rows(random.nextInt(400), 1 + random.nextInt(12), 1 + random.nextInt(30));
      Ranking ranking = List.of(Ranking.values()).get(trial % 3);
      int limit = 1 + random.nextInt(5);
      boolean roomy = random.nextBoolean();
      List<UnsafeRow> output =
          select(input, ranking, limit, roomy ? Long.MAX_VALUE : random.nextInt(8000));
      List<UnsafeRow> expected = topRows(input, ranking, limit);
      assertEquals(expected, topRows(output, ranking, limit));
      assertTrue(!roomy || output.size() == expected.size());
    }
  }

  @Test
  void holdsNothingOnceGroupsProveTooMany() {
    GroupSelector selector = selector(Ranking.RANK, 1, 10_000);
    int passed = 0;
    for (int i = 0; i < 1000; i++) {
      passed += add(selector, row(i, 0, i)).size();
    }
    assertEquals(1000, passed);
  }

  @Test
  void givesUpBeforeItFillsGroupsThatCannotFit() {
    GroupSelector selector = selector(Ranking.RANK, 50, 100_000);
    assertEquals(30, IntStream.range(0, 30).map(i -> add(selector, row(i, 0, i)).size()).sum());
  }

  private static List<UnsafeRow> add(GroupSelector selector, UnsafeRow row) {
    return Stream.iterate(selector.add(row), Objects::nonNull, last -> selector.poll()).toList();
  }

  private static GroupSelector selector(Ranking ranking, int limit, long bytes) {
    return new GroupSelector(
        row -> row(row.getLong(0)), BY_VALUE, ranking, limit, held -> held <= bytes, () -> {});
  }

  private static List<UnsafeRow> select(
      List<UnsafeRow> input, Ranking ranking, int limit, long bytes) {
    GroupSelector selector = selector(ranking, limit, bytes);
    List<UnsafeRow> output = new ArrayList<>();
    input.forEach(row -> output.addAll(add(selector, row)));
    selector.release();
    Stream.generate(selector::poll).takeWhile(Objects::nonNull).forEach(output::add);
    return output;
  }

  /** Follows the definitions of the three functions, over a stable sort. */
  private static List<UnsafeRow> topRows(List<UnsafeRow> rows, Ranking ranking, int limit) {
    List<UnsafeRow> sorted =
        rows.stream()
            .sorted(
                Comparator.<InternalRow>comparingLong(row -> row.getLong(0))
                    .thenComparing(BY_VALUE))
            .toList();
    List<UnsafeRow> kept = new ArrayList<>();
    for (int i = 0; i < sorted.size(); i++) {
      UnsafeRow row = sorted.get(i);
      Stream<Long> ahead =
          sorted.subList(0, i).stream()
              .filter(other -> other.getLong(0) == row.getLong(0))
              .map(other -> other.getLong(1))
              .filter(value -> ranking == Ranking.ROW_NUMBER || value < row.getLong(1));
      if ((ranking == Ranking.DENSE_RANK ? ahead.distinct() : ahead).count() < limit) {
        kept.add(row);
      }
    }
    return kept;
  }

  private List<UnsafeRow> rows(int count, int groups, int values) {
    return IntStream.range(0, count)
        .mapToObj(i -> row(random.nextInt(groups), random.nextInt(values), i))
        .toList();
  }

  private static UnsafeRow row(long... fields) {
    UnsafeRow row = UnsafeRow.createFromByteArray(Long.BYTES * (fields.length + 1), fields.length);
    for (int i = 0; i < fields.length; i++) {
      row.setLong(i, fields[i]);
    }
    return row;
  }
}
