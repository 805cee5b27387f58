package dev.skiff.internal.operator.window;

import dev.skiff.internal.operator.sort.RankFilter;
import dev.skiff.internal.operator.sort.SortKey;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.RowOperator;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.run.Split;
import java.util.ArrayList;
import java.util.List;

/** Thins the input of a window whose rank is then filtered to at most {@code limit}. */
public record GroupLimit(
    Operator child, List<SortKey> partitionKeys, SortKey firstOrderKey, int limit, boolean dense)
    implements RowOperator {

  @Override
  public Flow open(Run run) {
    Flow input = run.open(child);
    if (!RankFilter.helps(firstOrderKey, limit, dense)) {
      return input;
    }
    List<Split> splits = new ArrayList<>();
    for (Flow stretch : input.cut(run.threadsFor(input.work()))) {
      splits.add(
          new Split(
              0,
              stretch.work(),
              () ->
                  stretch
                      .inOrder()
                      .map(
                          new RankFilter(
                                  run, partitionKeys, firstOrderKey, limit, dense, stretch.work())
                              ::offer)));
    }
    return new Flow(1, splits);
  }
}
