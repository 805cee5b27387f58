package dev.skiff.internal.rewrite.pairs;

import java.util.BitSet;
import java.util.List;

/**
 * Which of a tile's results are wanted.
 *
 * @param rows the wanted rows
 * @param partners for each place in the left block, the wanted places in the right block
 */
public record PairScope(Tile tile, BitSet rows, List<BitSet> partners, ValueRange values) {}
