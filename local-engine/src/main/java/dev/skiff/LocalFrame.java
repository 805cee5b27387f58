package dev.skiff;

import dev.skiff.internal.frame.FrameTable;
import dev.skiff.internal.rewrite.pairs.Rolling;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/**
 * A private, writable copy of a result, for element access at array speed. Get one from {@code
 * Skiff.frame}, and fetch a handle on each column outside the loop:
 *
 * <pre>{@code
 * try (LocalFrame frame = Skiff.frame(df)) {
 *   var price = frame.doubleColumn("price");
 *   var change = frame.addDoubleColumn("change");
 *   for (int i = 1; i < frame.size(); i++) {
 *     change.set(i, price.get(i) - price.get(i - 1));
 *   }
 *   return frame.toDataFrame();
 * }
 * }</pre>
 *
 * <p>Names are literal, and follow {@code spark.sql.caseSensitive}. An added column comes last and
 * starts as all nulls. An unknown, ambiguous or taken name, a wrong type and a lack of room throw
 * {@link IllegalArgumentException}. Use after {@link #close} throws {@link IllegalStateException}.
 *
 * <p>As with an array, threads may read any rows and write different rows at the same time.
 */
public final class LocalFrame implements AutoCloseable {
  private final FrameTable table;

  LocalFrame(FrameTable table) {
    this.table = table;
  }

  /** Returns the number of rows, which never changes. */
  public int size() {
    return table.size();
  }

  /** Returns the columns as they are now. Writing a null makes a column nullable. */
  public StructType schema() {
    return table.schema();
  }

  public BooleanColumn booleanColumn(String name) {
    return new BooleanColumn(table.find(name, BooleanType.class, "booleanColumn"));
  }

  public ByteColumn byteColumn(String name) {
    return new ByteColumn(table.find(name, ByteType.class, "byteColumn"));
  }

  public ShortColumn shortColumn(String name) {
    return new ShortColumn(table.find(name, ShortType.class, "shortColumn"));
  }

  public IntColumn intColumn(String name) {
    return new IntColumn(table.find(name, IntegerType.class, "intColumn"));
  }

  public LongColumn longColumn(String name) {
    return new LongColumn(table.find(name, LongType.class, "longColumn"));
  }

  public FloatColumn floatColumn(String name) {
    return new FloatColumn(table.find(name, FloatType.class, "floatColumn"));
  }

  public DoubleColumn doubleColumn(String name) {
    return new DoubleColumn(table.find(name, DoubleType.class, "doubleColumn"));
  }

  public ObjectColumn<String> stringColumn(String name) {
    return new ObjectColumn<>(table.find(name, StringType.class, "stringColumn"), String.class);
  }

  public ObjectColumn<BigDecimal> decimalColumn(String name) {
    return new ObjectColumn<>(
        table.find(name, DecimalType.class, "decimalColumn"), BigDecimal.class);
  }

  public ObjectColumn<LocalDate> dateColumn(String name) {
    return new ObjectColumn<>(table.find(name, DateType.class, "dateColumn"), LocalDate.class);
  }

  public ObjectColumn<Instant> timestampColumn(String name) {
    return new ObjectColumn<>(
        table.find(name, TimestampType.class, "timestampColumn"), Instant.class);
  }

  public ObjectColumn<LocalDateTime> timestampNtzColumn(String name) {
    return new ObjectColumn<>(
        table.find(name, TimestampNTZType.class, "timestampNtzColumn"), LocalDateTime.class);
  }

  /**
   * Returns a handle on a column of any type. Its values are those of a {@link Row}, with {@code
   * java.time} classes for dates and times.
   */
  public ObjectColumn<Object> column(String name) {
    return new ObjectColumn<>(table.find(name), Object.class);
  }

  public BooleanColumn addBooleanColumn(String name) {
    return new BooleanColumn(table.add(name, DataTypes.BooleanType));
  }

  public ByteColumn addByteColumn(String name) {
    return new ByteColumn(table.add(name, DataTypes.ByteType));
  }

  public ShortColumn addShortColumn(String name) {
    return new ShortColumn(table.add(name, DataTypes.ShortType));
  }

  public IntColumn addIntColumn(String name) {
    return new IntColumn(table.add(name, DataTypes.IntegerType));
  }

  public LongColumn addLongColumn(String name) {
    return new LongColumn(table.add(name, DataTypes.LongType));
  }

  public FloatColumn addFloatColumn(String name) {
    return new FloatColumn(table.add(name, DataTypes.FloatType));
  }

  public DoubleColumn addDoubleColumn(String name) {
    return new DoubleColumn(table.add(name, DataTypes.DoubleType));
  }

  public ObjectColumn<String> addStringColumn(String name) {
    return new ObjectColumn<>(table.add(name, DataTypes.StringType), String.class);
  }

  public ObjectColumn<BigDecimal> addDecimalColumn(String name, int precision, int scale) {
    return new ObjectColumn<>(
        table.add(name, DataTypes.createDecimalType(precision, scale)), BigDecimal.class);
  }

  public ObjectColumn<LocalDate> addDateColumn(String name) {
    return new ObjectColumn<>(table.add(name, DataTypes.DateType), LocalDate.class);
  }

  public ObjectColumn<Instant> addTimestampColumn(String name) {
    return new ObjectColumn<>(table.add(name, DataTypes.TimestampType), Instant.class);
  }

  public ObjectColumn<LocalDateTime> addTimestampNtzColumn(String name) {
    return new ObjectColumn<>(table.add(name, DataTypes.TimestampNTZType), LocalDateTime.class);
  }

  /** Adds a column of any type, with the values that {@link #column} describes. */
  public ObjectColumn<Object> addColumn(String name, DataType type) {
    return new ObjectColumn<>(table.add(name, type), Object.class);
  }

  /** Renames a column. Its handles go on working. */
  public void renameColumn(String name, String newName) {
    table.rename(name, newName);
  }

  /** Frees a column. Its handles throw {@link IllegalStateException} from then on. */
  public void dropColumn(String name) {
    table.drop(name);
  }

  /** Returns a cursor that stands before the first row. */
  public RowCursor cursor() {
    table.checkOpen();
    return new RowCursor(table);
  }

  /** As {@link #rollingCorr(String, int, int)}, where a pair needs all of a window's rows. */
  public Iterable<WindowMatrix> rollingCorr(String orderColumn, int window) {
    return rollingCorr(orderColumn, window, window);
  }

  /**
   * Returns a correlation matrix of the numeric columns for each row, in the order of {@code
   * orderColumn}, with the meaning of {@code Skiff.rollingCorr}. The values are copied now, and
   * each matrix is computed when the iterator reaches it.
   */
  public Iterable<WindowMatrix> rollingCorr(String orderColumn, int window, int minPeriods) {
    return WindowMatrix.each(
        table.rolling(orderColumn, new Rolling(Rolling.Statistic.CORR, window, minPeriods)));
  }

  /** As {@link #rollingCorr(String, int)}, for the sample covariance. */
  public Iterable<WindowMatrix> rollingCov(String orderColumn, int window) {
    return rollingCov(orderColumn, window, window);
  }

  /** As {@link #rollingCorr(String, int, int)}, for the sample covariance. */
  public Iterable<WindowMatrix> rollingCov(String orderColumn, int window, int minPeriods) {
    return WindowMatrix.each(
        table.rolling(orderColumn, new Rolling(Rolling.Statistic.COV, window, minPeriods)));
  }

  /** Returns a copy of the rows as they are now, which outlives the frame. */
  public Dataset<Row> toDataFrame() {
    return table.toDataFrame();
  }

  /** Returns a copy in Spark's Arrow types, which outlives the frame. The caller closes it. */
  public VectorSchemaRoot toArrow(BufferAllocator allocator) {
    return table.toArrow(schema(), allocator);
  }

  /** Frees the frame's memory. Closing again does nothing. */
  @Override
  public void close() {
    table.close();
  }
}
