package dev.skiff.internal.run;

import java.util.List;

/** An operator that reads one other. */
public interface SingleInput extends Operator {
  Operator child();

  @Override
  default List<Operator> inputs() {
    return List.of(child());
  }
}
