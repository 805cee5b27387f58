package dev.skiff.internal.kernel;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.DoubleVector;
import dev.skiff.internal.column.Kind;
import dev.skiff.internal.column.LongVector;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.GeographyVal;
import org.apache.spark.unsafe.types.GeometryVal;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import org.jspecify.annotations.Nullable;

/**
 * One row of a batch, as Spark's expressions read it. A column that is not read is not gathered.
 */
public final class RowView extends InternalRow {
  private final transient List<DataType> types;
  private final transient @Nullable Kind[] kinds;
  private transient Batch batch = Batch.of(0);
  private int row;

  public RowView(List<DataType> types) {
    this.types = types;
    kinds = new Kind[types.size()];
  }

  /** Moves this view to a row, and returns it. */
  public InternalRow at(Batch batch, int row) {
    this.batch = batch;
    this.row = row;
    return this;
  }

  private @Nullable Object box(int column) {
    DataType type = types.get(column);
    Kind kind = kinds[column];
    if (kind == null) {
      kind = Kind.of(type);
      kinds[column] = kind;
    }
    return kind.box(batch.column(column), row, type);
  }

  @Override
  public int numFields() {
    return kinds.length;
  }

  @Override
  public boolean isNullAt(int column) {
    return batch.column(column).isNull(row);
  }

  @Override
  public @Nullable Object get(int column, DataType type) {
    return box(column);
  }

  @Override
  public boolean getBoolean(int column) {
    return getLong(column) != 0;
  }

  @Override
  public byte getByte(int column) {
    return (byte) getLong(column);
  }

  @Override
  public short getShort(int column) {
    return (short) getLong(column);
  }

  @Override
  public int getInt(int column) {
    return (int) getLong(column);
  }

  @Override
  public long getLong(int column) {
    return ((LongVector) batch.column(column)).values[row];
  }

  @Override
  public float getFloat(int column) {
    return (float) getDouble(column);
  }

  @Override
  public double getDouble(int column) {
    return ((DoubleVector) batch.column(column)).values[row];
  }

  @Override
  public @Nullable Decimal getDecimal(int column, int precision, int scale) {
    return (Decimal) box(column);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int column) {
    return (UTF8String) box(column);
  }

  @Override
  public byte @Nullable [] getBinary(int column) {
    return (byte[]) box(column);
  }

  @Override
  public @Nullable GeographyVal getGeography(int column) {
    return (GeographyVal) box(column);
  }

  @Override
  public @Nullable GeometryVal getGeometry(int column) {
    return (GeometryVal) box(column);
  }

  @Override
  public @Nullable CalendarInterval getInterval(int column) {
    return (CalendarInterval) box(column);
  }

  @Override
  public @Nullable VariantVal getVariant(int column) {
    return (VariantVal) box(column);
  }

  @Override
  public @Nullable InternalRow getStruct(int column, int fields) {
    return (InternalRow) box(column);
  }

  @Override
  public @Nullable ArrayData getArray(int column) {
    return (ArrayData) box(column);
  }

  @Override
  public @Nullable MapData getMap(int column) {
    return (MapData) box(column);
  }

  @Override
  public InternalRow copy() {
    @Nullable Object[] values = new Object[kinds.length];
    for (int column = 0; column < values.length; column++) {
      values[column] = box(column);
    }
    return new GenericInternalRow(values);
  }

  @Override
  public void setNullAt(int column) {
    update(column, null);
  }

  @Override
  public void update(int column, @Nullable Object value) {
    throw new UnsupportedOperationException("a batch is immutable");
  }
}
