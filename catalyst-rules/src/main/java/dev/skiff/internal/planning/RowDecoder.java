package dev.skiff.internal.planning;

import com.google.common.collect.ImmutableList;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.node.JavaExpression;
import dev.skiff.internal.spark.node.JavaSource;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.GetColumnByOrdinal;
import org.apache.spark.sql.catalyst.analysis.UnresolvedDeserializer;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericRowWithSchema;
import org.apache.spark.sql.catalyst.expressions.objects.CreateExternalRow;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.plans.logical.DeserializeToObject;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Makes a {@code Row} of a result's row, as the expression that Spark derives from a flat schema
 * would. That one is analysed for each Dataset and compiled for each schema. This one needs no
 * analysis, and its code is always the same.
 */
public final class RowDecoder extends JavaExpression {
  /** A type, and the class that the user is given for it. */
  @SuppressWarnings("ImmutableEnumChecker")
  private enum Conversion {
    TEXT(String.class, Object::toString),
    DECIMAL(BigDecimal.class, value -> ((Decimal) value).toJavaBigDecimal()),
    DATE(java.sql.Date.class, value -> DateTimeUtils.toJavaDate((Integer) value)),
    LOCAL_DATE(LocalDate.class, value -> DateTimeUtils.daysToLocalDate((Integer) value)),
    TIMESTAMP(java.sql.Timestamp.class, value -> DateTimeUtils.toJavaTimestamp((Long) value)),
    INSTANT(Instant.class, value -> DateTimeUtils.microsToInstant((Long) value)),
    LOCAL_TIME(LocalDateTime.class, value -> DateTimeUtils.microsToLocalDateTime((Long) value)),
    SAME(Void.class, value -> value);

    private final Class<?> external;
    private final UnaryOperator<Object> convert;

    Conversion(Class<?> external, UnaryOperator<Object> convert) {
      this.external = external;
      this.convert = convert;
    }
  }

  private static final Set<DataType> PLAIN =
      Set.of(
          DataTypes.BooleanType,
          DataTypes.ByteType,
          DataTypes.ShortType,
          DataTypes.IntegerType,
          DataTypes.LongType,
          DataTypes.FloatType,
          DataTypes.DoubleType,
          DataTypes.BinaryType);
  private static final Set<DataType> CONVERTED =
      Set.of(
          DataTypes.StringType,
          DataTypes.DateType,
          DataTypes.TimestampType,
          DataTypes.TimestampNTZType);

  private record Field(BoundReference column, Conversion conversion) implements Serializable {}

  private final StructType schema;
  private final ImmutableList<Field> fields;

  private RowDecoder(StructType schema, ImmutableList<Field> fields) {
    super(List.of(), ImmutableList.of(schema, fields));
    this.schema = schema;
    this.fields = fields;
  }

  /** Recognises the plan by which an encoder of rows has its deserializer resolved. */
  static Optional<LogicalPlan> resolve(LogicalPlan plan) {
    if (!(plan instanceof DeserializeToObject decoding
        && decoding.child() instanceof LocalRelation input
        && decoding.deserializer() instanceof UnresolvedDeserializer unresolved
        && unresolved.inputAttributes().isEmpty()
        && unresolved.deserializer() instanceof CreateExternalRow row
        && row.children().size() == input.output().size())) {
      return Optional.empty();
    }
    List<Attribute> columns = Scala.list(input.output());
    List<Expression> values = Trees.children(row);
    ImmutableList.Builder<Field> fields = ImmutableList.builder();
    for (int i = 0; i < columns.size(); i++) {
      DataType type = columns.get(i).dataType();
      Conversion conversion = conversion(type, values.get(i));
      if (conversion == null || !type.equals(row.schema().fields()[i].dataType())) {
        return Optional.empty();
      }
      fields.add(new Field(new BoundReference(i, type, columns.get(i).nullable()), conversion));
    }
    return Optional.of(
        new DeserializeToObject(
            new RowDecoder(row.schema(), fields.build()), decoding.outputObjAttr(), input));
  }

  /** The encoder has fixed the classes of dates and times, by the settings of its moment. */
  private static @Nullable Conversion conversion(DataType type, Expression value) {
    if (!(value instanceof StaticInvoke
        || value instanceof Invoke
        || value instanceof GetColumnByOrdinal)) {
      return null;
    } else if (PLAIN.contains(type)) {
      return Conversion.SAME;
    } else if ((CONVERTED.contains(type) || type instanceof DecimalType)
        && value.dataType() instanceof ObjectType external) {
      for (Conversion each : Conversion.values()) {
        if (each.external == external.cls()) {
          return each;
        }
      }
    }
    return null;
  }

  @Override
  public Object eval(InternalRow input) {
    Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      Field field = fields.get(i);
      Object value = field.column().eval(input);
      values[i] = value == null ? null : field.conversion().convert.apply(value);
    }
    return new GenericRowWithSchema(values, schema);
  }

  @Override
  protected String generate(JavaSource source, String isNull, String value) {
    return "%s = false; %s = (%s) %s;"
        .formatted(isNull, value, Row.class.getName(), source.interpreted(this));
  }

  @Override
  protected Expression withOperands(List<Expression> operands) {
    return this;
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public DataType dataType() {
    return new ObjectType(Row.class);
  }
}
