package dev.skiff.internal.rewrite.pairs;

import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Scala;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataTypes;
import scala.Function2;
import scala.Product2;
import scala.Tuple2;

/**
 * Cuts each wide row into a slice for each tile, keyed by the tile's number. A slice has the order
 * column, the row's place in the input, so that all tasks break ties alike, and the tile's values.
 */
final class TileSlices
    implements Function2<
            Object,
            scala.collection.Iterator<InternalRow>,
            scala.collection.Iterator<Product2<Integer, InternalRow>>>,
        Serializable {
  static final int ORDER = 0;
  static final int VALUES = 2;

  /** As in {@code monotonically_increasing_id}. */
  private static final int BITS_PER_PARTITION = 33;

  private final List<Tile> tiles;
  private final List<BoundReference> inputs;
  private final List<Attribute> output;

  /** {@code columns} are the order column and then the paired columns. */
  TileSlices(List<Tile> tiles, List<Attribute> columns, List<Attribute> childOutput) {
    this.tiles = tiles;
    Map<ExprId, Integer> ordinals = new HashMap<>();
    for (int i = 0; i < childOutput.size(); i++) {
      ordinals.put(childOutput.get(i).exprId(), i);
    }
    inputs =
        columns.stream()
            .map(
                column ->
                    new BoundReference(
                        Objects.requireNonNull(ordinals.get(column.exprId())),
                        column.dataType(),
                        true))
            .toList();
    output =
        List.of(
            Expressions.attributeFor(inputs.get(0)),
            Expressions.attribute("place", DataTypes.LongType, false),
            Expressions.attribute(
                "values", DataTypes.createArrayType(DataTypes.DoubleType, false), false));
  }

  List<Attribute> output() {
    return output;
  }

  List<SortOrder> order() {
    return output.subList(0, VALUES).stream().map(Expressions::ascending).toList();
  }

  @Override
  public scala.collection.Iterator<Product2<Integer, InternalRow>> apply(
      Object partition, scala.collection.Iterator<InternalRow> rows) {
    UnsafeProjection pack = UnsafeProjection.create(Expressions.schema(output));
    long[] nextPlace = {((Integer) partition).longValue() << BITS_PER_PARTITION};
    return rows.flatMap(
        row -> {
          long place = nextPlace[0]++;
          Object order = inputs.get(0).eval(row);
          double[] all = new double[inputs.size() - 1];
          Arrays.setAll(all, i -> Rolling.valueOf(inputs.get(i + 1).eval(row)));
          return Scala.scalaIterator(
              IntStream.range(0, tiles.size())
                  .<Product2<Integer, InternalRow>>mapToObj(
                      tile ->
                          new Tuple2<>(
                              tile,
                              pack.apply(
                                      new GenericInternalRow(
                                          new Object[] {order, place, slice(all, tiles.get(tile))}))
                                  .copy()))
                  .iterator());
        });
  }

  private static UnsafeArrayData slice(double[] all, Tile tile) {
    int[] columns = tile.columns();
    double[] values = new double[columns.length];
    Arrays.setAll(values, i -> all[columns[i]]);
    return UnsafeArrayData.fromPrimitiveArray(values);
  }
}
