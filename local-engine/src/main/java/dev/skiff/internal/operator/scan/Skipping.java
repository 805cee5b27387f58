package dev.skiff.internal.operator.scan;

import dev.skiff.internal.analysis.UserCode;
import dev.skiff.internal.cache.StoredColumn;
import dev.skiff.internal.rewrite.text.Bytes;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.Values;
import dev.skiff.internal.spark.source.FileSource;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.json.JsonFileFormat;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Tells whether anyone can notice the rows that a source skips for the filter above it. The column
 * cache holds all rows, so it may stand in for the source only if nobody can.
 *
 * <p>Spark's sources skip some rows that pass the filter: a Parquet dictionary tells -0.0 from 0.0,
 * and most statistics leave out NaN. Those queries are left to the source, so that they have one
 * answer whatever is cached, and on Spark's route too.
 */
final class Skipping {
  private static final String BY_POSITION = "orc.force.positional.evolution";

  private final List<Attribute> columns;
  private final BitSet misleadByNaN = new BitSet();
  private final BitSet misleadByZero = new BitSet();
  private boolean shows;

  private Skipping(List<Attribute> columns) {
    this.columns = columns;
  }

  /** For files, of which these data columns are read. */
  static Skipping of(FileSource source, List<Expression> conjuncts, List<Attribute> columns) {
    HadoopFsRelation relation = source.relation();
    boolean orc = relation.fileFormat() instanceof OrcFileFormat;
    boolean columnar = orc || relation.fileFormat() instanceof ParquetFileFormat;
    boolean json = relation.fileFormat() instanceof JsonFileFormat;
    Predicate<Expression> pushed = conjunct -> !source.pushable(List.of(conjunct)).isEmpty();
    Skipping skipping = new Skipping(columns);
    skipping.shows =
        sparesUserCode(conjuncts, pushed)
            || (columnar && !conjuncts.isEmpty() && !readsByName(relation));
    for (Expression conjunct : conjuncts) {
      List<Literal> constants = constants(conjunct);
      if ((json && keepsNulls(conjunct))
          || constants.stream().anyMatch(value -> isMisread(value, conjunct, columnar, orc))) {
        skipping.shows |= pushed.test(conjunct);
      } else if (columnar
          && constants.stream().anyMatch(Skipping::isFloating)
          && pushed.test(conjunct)) {
        skipping.watch(conjunct, constants.stream().anyMatch(Skipping::isZero));
      }
    }
    return skipping;
  }

  /** For a table that Spark has cached, which keeps the bounds of each batch. */
  static Skipping ofCachedTable(List<Expression> conjuncts, List<Attribute> columns) {
    Skipping skipping = new Skipping(columns);
    skipping.shows = sparesUserCode(conjuncts, conjunct -> !UserCode.isIn(conjunct));
    conjuncts.stream()
        .filter(conjunct -> constants(conjunct).stream().anyMatch(Skipping::isFloating))
        .forEach(conjunct -> skipping.watch(conjunct, false));
    return skipping;
  }

  /** Whether it may show whatever the columns hold. */
  boolean shows() {
    return shows;
  }

  /** Whether it may show, at least for some values of the columns. */
  boolean mayShow() {
    return shows || !misleadByNaN.isEmpty();
  }

  /** Whether it may show in a piece that has these columns. */
  boolean showsIn(List<StoredColumn> held) {
    return shows
        || (mayShow()
            && (misleadByNaN.stream().anyMatch(i -> held.get(i).hasNaN())
                || misleadByZero.stream().anyMatch(i -> held.get(i).hasNegativeZero())));
  }

  private void watch(Expression conjunct, boolean zero) {
    List<Attribute> read = Trees.references(conjunct);
    for (int i = 0; i < columns.size(); i++) {
      Attribute column = columns.get(i);
      if (isFloating(column) && read.stream().anyMatch(column::semanticEquals)) {
        misleadByNaN.set(i);
        misleadByZero.set(i, zero || misleadByZero.get(i));
      }
    }
  }

  /** Whether the user's code would be called on rows that the source skips. */
  private static boolean sparesUserCode(List<Expression> conjuncts, Predicate<Expression> pushed) {
    List<Expression> tests =
        conjuncts.stream().filter(test -> !(test instanceof IsNotNull)).toList();
    int call = tests.stream().takeWhile(test -> !UserCode.isIn(test)).toList().size();
    if (call == tests.size()) {
      return false;
    }
    // A test for null runs just before the first other one that reads its column, or else last.
    List<Attribute> read = Trees.references(tests.subList(0, call + 1));
    return conjuncts.stream()
        .filter(
            test ->
                test instanceof IsNotNull present
                    ? read.stream().noneMatch(present.child()::semanticEquals)
                    : tests.indexOf(test) > call)
        .anyMatch(pushed);
  }

  /**
   * JSON's reader drops a row as soon as a field fails a filter. Read to its end the row may prove
   * malformed and become nulls, which a test for null would keep.
   */
  private static boolean keepsNulls(Expression conjunct) {
    return Trees.exists(conjunct, node -> node instanceof IsNull || node instanceof EqualNullSafe);
  }

  /** Whether a reader may take a constant for another, or compare it in another way. */
  private static boolean isMisread(
      Literal constant, Expression conjunct, boolean columnar, boolean orc) {
    DataType type = constant.dataType();
    if (constant.value() instanceof UTF8String text) {
      // Readers take Java's strings, and ORC orders those, though its bounds come from bytes.
      return !Bytes.isValid(text) || (orc && text.numChars() != text.numBytes());
    }
    if (!(constant.value() instanceof Number number)) {
      return false;
    }
    if (type instanceof DateType) {
      return number.intValue() < RebaseDateTime.lastSwitchJulianDay();
    } else if (type instanceof TimestampType || type instanceof TimestampNTZType) {
      // ORC's bounds have milliseconds. For a Parquet column of those, the constant is cut.
      return orc
          || number.longValue() < RebaseDateTime.lastSwitchJulianTs()
          || (columnar && number.longValue() % 1000 != 0 && !survivesCutting(conjunct));
    }
    Double value = number.doubleValue();
    return columnar
        && isFloating(constant)
        && (value.isNaN()
            || value.equals(-0.0)
            || Trees.exists(conjunct, GetStructField.class::isInstance));
  }

  private static boolean survivesCutting(Expression conjunct) {
    return (conjunct instanceof GreaterThan
            || conjunct instanceof GreaterThanOrEqual
            || conjunct instanceof LessThanOrEqual)
        && ((BinaryComparison) conjunct).right() instanceof Literal;
  }

  private static List<Literal> constants(Expression conjunct) {
    List<Literal> constants = new ArrayList<>();
    Trees.forEach(
        conjunct,
        node -> {
          if (node instanceof Literal literal) {
            constants.add(literal);
          } else if (node instanceof InSet in && !(in.child().dataType() instanceof IntegralType)) {
            Scala.list(in.hset())
                .forEach(value -> constants.add(new Literal(value, in.child().dataType())));
          }
        });
    return constants;
  }

  private static boolean isFloating(Expression value) {
    return Values.isFloating(value.dataType());
  }

  private static boolean isZero(Literal constant) {
    return isFloating(constant)
        && constant.value() instanceof Number number
        && number.doubleValue() == 0;
  }

  /** A reader's filters find a column by its name, even where its values are found otherwise. */
  static boolean readsByName(HadoopFsRelation relation) {
    SQLConf conf = Sessions.conf(relation.sparkSession());
    if (relation.fileFormat() instanceof ParquetFileFormat) {
      return !conf.parquetFieldIdReadEnabled();
    }
    return !conf.contains(BY_POSITION)
        && !relation.options().contains(BY_POSITION)
        && relation.sparkSession().sparkContext().hadoopConfiguration().get(BY_POSITION) == null;
  }
}
