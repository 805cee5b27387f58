package dev.skiff.it.fuzz;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The source of a generator's decisions, which it records as a tree and can replay. A decision that
 * a replayed tree lacks is 0, so generators put their simplest option first.
 */
public final class Choices {
  /** Null while replaying. */
  private final SplittableRandom random;

  private ChoiceTree replayed;
  private ChoiceTree recorded = new ChoiceTree("root", new ArrayList<>(), new ArrayList<>());
  private Multiset<String> kindsSeen = HashMultiset.create();

  private Choices(SplittableRandom random, ChoiceTree replayed) {
    this.random = random;
    this.replayed = replayed;
  }

  /** Each purpose and number has a sequence of its own. */
  public static Choices random(int seed, char purpose, int number) {
    var hasher = Hashing.murmur3_128().newHasher().putInt(seed).putChar(purpose).putInt(number);
    return new Choices(new SplittableRandom(hasher.hash().asLong()), ChoiceTree.empty("root"));
  }

  public static Choices replay(ChoiceTree tree) {
    return new Choices(null, tree);
  }

  public ChoiceTree recorded() {
    return recorded;
  }

  public int below(int bound) {
    int position = recorded.draws().size();
    int value = random != null ? random.nextInt(bound) : replayed.draw(position) % bound;
    recorded.draws().add(value);
    return value;
  }

  public int between(int least, int most) {
    return least + below(most - least + 1);
  }

  public boolean percent(int chance) {
    return below(100) >= 100 - chance;
  }

  public <T> T oneOf(List<T> options) {
    return options.get(below(options.size()));
  }

  public String oneOf(String... options) {
    return oneOf(List.of(options));
  }

  /** The text with the given chance, and otherwise none. */
  String maybe(int chance, Supplier<String> text) {
    return percent(chance) ? nested("optional", text) : "";
  }

  <T> List<T> several(int least, int most, Supplier<T> item) {
    return Stream.generate(() -> nested("item", item)).limit(between(least, most)).toList();
  }

  /** Keeps a part's decisions in a subtree, so that shrinking it leaves its siblings alone. */
  public <T> T nested(String kind, Supplier<T> part) {
    ChoiceTree outerReplayed = replayed;
    ChoiceTree outerRecorded = recorded;
    Multiset<String> outerKinds = kindsSeen;
    replayed = replayed.child(kind, kindsSeen.add(kind, 1));
    recorded = new ChoiceTree(kind, new ArrayList<>(), new ArrayList<>());
    kindsSeen = HashMultiset.create();
    outerRecorded.children().add(recorded);
    T result = part.get();
    replayed = outerReplayed;
    recorded = outerRecorded;
    kindsSeen = outerKinds;
    return result;
  }
}
