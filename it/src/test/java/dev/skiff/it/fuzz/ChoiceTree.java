package dev.skiff.it.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The numbers drawn for one part of a query, and the trees of the parts inside it. */
public record ChoiceTree(String kind, List<Integer> draws, List<ChoiceTree> children) {
  static ChoiceTree empty(String kind) {
    return new ChoiceTree(kind, List.of(), List.of());
  }

  int draw(int position) {
    return position < draws.size() ? draws.get(position) : 0;
  }

  ChoiceTree child(String childKind, int position) {
    return children.stream()
        .filter(child -> child.kind.equals(childKind))
        .skip(position)
        .findFirst()
        .orElse(empty(childKind));
  }

  /** Every tree that is one edit simpler. */
  public List<ChoiceTree> simpler() {
    List<ChoiceTree> trees = new ArrayList<>(List.of(empty(kind)));
    nearest(kind).forEach(trees::add);
    for (int i = 0; i < draws.size(); i++) {
      if (draws.get(i) > 0) {
        trees.add(new ChoiceTree(kind, replaced(draws, i, 0), children));
      }
    }
    for (int i = 0; i < children.size(); i++) {
      List<ChoiceTree> others = new ArrayList<>(children);
      others.remove(i);
      trees.add(new ChoiceTree(kind, draws, others));
      for (ChoiceTree child : children.get(i).simpler()) {
        trees.add(new ChoiceTree(kind, draws, replaced(children, i, child)));
      }
    }
    return trees;
  }

  private Stream<ChoiceTree> nearest(String wanted) {
    return children.stream()
        .flatMap(child -> child.kind.equals(wanted) ? Stream.of(child) : child.nearest(wanted));
  }

  static <T> List<T> replaced(List<T> list, int position, T value) {
    List<T> copy = new ArrayList<>(list);
    copy.set(position, value);
    return copy;
  }
}
