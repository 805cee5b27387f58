package dev.skiff.internal.rewrite.pairs;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The pairs of a column in one block with a later column in another, or in the same block. */
public record Tile(int leftFrom, int leftTo, int rightFrom, int rightTo) implements Serializable {
  /** Returns tiles that have each pair once, from even blocks of at most {@code width} columns. */
  public static List<Tile> cover(int columns, int width) {
    int blocks = (columns - 1) / width + 1;
    int[] bounds =
        IntStream.rangeClosed(0, blocks).map(i -> (int) ((long) i * columns / blocks)).toArray();
    List<Tile> tiles = new ArrayList<>();
    for (int left = 0; left < blocks; left++) {
      for (int right = left; right < blocks; right++) {
        tiles.add(new Tile(bounds[left], bounds[left + 1], bounds[right], bounds[right + 1]));
      }
    }
    return tiles;
  }

  public int leftWidth() {
    return leftTo - leftFrom;
  }

  public int rightWidth() {
    return rightTo - rightFrom;
  }

  public long pairs() {
    return isDiagonal() ? leftWidth() * (leftWidth() - 1L) / 2 : (long) leftWidth() * rightWidth();
  }

  /** Returns the first place in the right block that pairs with a place in the left block. */
  public int firstPartner(int left) {
    return isDiagonal() ? left + 1 : 0;
  }

  /** Returns the columns that the tile reads. */
  public int[] columns() {
    return IntStream.concat(
            IntStream.range(leftFrom, leftTo),
            IntStream.range(Math.max(leftTo, rightFrom), rightTo))
        .toArray();
  }

  boolean isDiagonal() {
    return leftFrom == rightFrom;
  }
}
