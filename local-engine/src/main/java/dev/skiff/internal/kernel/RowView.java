package dev.skiff.internal.kernel;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.DoubleVector;
import dev.skiff.internal.column.Kind;
import dev.skiff.internal.column.LongVector;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * One row of a batch, as Spark's expressions read it. A column that is not read is not gathered.
 * The superclass has a getter for each kind of object that the running Spark knows.
 */
public final class RowView extends GenericInternalRow {
  private final transient List<DataType> types;
  private final transient @Nullable Kind[] kinds;
  private transient Batch batch = Batch.of(0);
  private int row;

  public RowView(List<DataType> types) {
    super(0);
    this.types = types;
    kinds = new Kind[types.size()];
  }

  /** Moves this view to a row, and returns it. */
  public InternalRow at(Batch batch, int row) {
    this.batch = batch;
    this.row = row;
    return this;
  }

  @Override
  public @Nullable Object genericGet(int column) {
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
  public GenericInternalRow copy() {
    @Nullable Object[] values = new Object[kinds.length];
    for (int column = 0; column < values.length; column++) {
      values[column] = genericGet(column);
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
