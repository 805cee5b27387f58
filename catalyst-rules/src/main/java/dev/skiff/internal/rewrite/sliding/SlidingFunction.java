package dev.skiff.internal.rewrite.sliding;

import com.google.common.base.Suppliers;
import dev.skiff.internal.rewrite.sliding.MomentSlider.Moment;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.Values;
import dev.skiff.internal.spark.aggregate.AggregateDriver;
import dev.skiff.internal.spark.version.Shim;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Corr;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.CovPopulation;
import org.apache.spark.sql.catalyst.expressions.aggregate.CovSample;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.StddevPop;
import org.apache.spark.sql.catalyst.expressions.aggregate.StddevSamp;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.expressions.aggregate.VariancePop;
import org.apache.spark.sql.catalyst.expressions.aggregate.VarianceSamp;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;

/** An aggregate function that has a {@link Slider}. */
public final class SlidingFunction implements Serializable {
  private interface Factory extends Serializable {
    Slider create(StockAggregate stock);
  }

  private final List<Expression> arguments;
  private final Factory factory;
  private final List<Attribute> columns;

  /** The function over those columns. */
  private final DeclarativeAggregate original;

  private SlidingFunction(Expression function, List<Expression> arguments, Factory factory) {
    this.arguments = arguments;
    this.factory = factory;
    columns =
        arguments.stream()
            .map(
                value ->
                    value instanceof Attribute column ? column : Expressions.attributeFor(value))
            .toList();
    original = (DeclarativeAggregate) Trees.withChildren(function, List.copyOf(columns));
  }

  public static Optional<SlidingFunction> of(WindowExpression call) {
    return call.windowFunction() instanceof AggregateExpression aggregate
            && !aggregate.isDistinct()
            && aggregate.filter().isEmpty()
        ? Optional.ofNullable(of(aggregate.aggregateFunction()))
        : Optional.empty();
  }

  private static @Nullable SlidingFunction of(Expression function) {
    List<Expression> children = Trees.children(function);
    if (function instanceof Count) {
      int arity = children.size();
      return arity == 0
          ? null
          : new SlidingFunction(function, children, stock -> new CountSlider(arity));
    } else if (function instanceof Min || function instanceof Max) {
      DataType type = function.dataType();
      boolean maximum = function instanceof Max;
      return new SlidingFunction(
          function,
          children,
          stock ->
              new ExtremeSlider(
                  Values.storageType(type),
                  maximum ? Values.ordering(type).reversed() : Values.ordering(type)));
    } else if (function instanceof Sum sum) {
      return sum(function, sum.child(), false, Expressions.overflow(sum));
    } else if (function instanceof Average average) {
      return sum(function, average.child(), true, Expressions.overflow(average));
    } else if (function instanceof VarianceSamp variance) {
      return moment(function, Moment.VARIANCE, true, variance.nullOnDivideByZero());
    } else if (function instanceof StddevSamp deviation) {
      return moment(function, Moment.DEVIATION, true, deviation.nullOnDivideByZero());
    } else if (function instanceof CovSample covariance) {
      return moment(function, Moment.COVARIANCE, true, covariance.nullOnDivideByZero());
    } else if (function instanceof Corr correlation) {
      return moment(function, Moment.CORRELATION, true, correlation.nullOnDivideByZero());
    } else if (function instanceof VariancePop) {
      return moment(function, Moment.VARIANCE, false, true);
    } else if (function instanceof StddevPop) {
      return moment(function, Moment.DEVIATION, false, true);
    }
    return function instanceof CovPopulation
        ? moment(function, Moment.COVARIANCE, false, true)
        : null;
  }

  private static @Nullable SlidingFunction sum(
      Expression function, Expression input, boolean average, Expressions.Overflow overflow) {
    DataType result = function.dataType();
    if (result instanceof DoubleType) {
      return new SlidingFunction(
          function, List.of(Expressions.toDouble(input)), stock -> new DoubleSlider(average));
    } else if (result instanceof DecimalType to && input.dataType() instanceof DecimalType from) {
      return new SlidingFunction(
          function, List.of(input), stock -> new DecimalSlider(from, to, average, stock));
    } else if (result instanceof LongType) {
      boolean wraps = overflow == Expressions.Overflow.LEGACY;
      Expression wide =
          input.dataType() instanceof LongType
              ? input
              : new Cast(input, result, Scala.option(null));
      return new SlidingFunction(
          function, List.of(wide), stock -> new IntegerSlider(false, false, wraps ? null : stock));
    }
    boolean narrow = result instanceof YearMonthIntervalType;
    return narrow || result instanceof DayTimeIntervalType
        ? new SlidingFunction(
            function, List.of(input), stock -> new IntegerSlider(narrow, average, stock))
        : null;
  }

  private static SlidingFunction moment(
      Expression function, Moment moment, boolean sample, boolean nullForOneRow) {
    boolean nullForConstant =
        Shim.RUNNING.correlatesConstants()
            || !Trees.exists(
                ((DeclarativeAggregate) function).evaluateExpression(),
                node -> node instanceof Divide divide && Expressions.isAnsi(divide));
    return new SlidingFunction(
        function,
        Trees.children(function),
        stock -> new MomentSlider(moment, sample, nullForOneRow, nullForConstant, stock));
  }

  /** Returns what the slider reads, already cast. */
  public List<Expression> arguments() {
    return arguments;
  }

  public Slider newSlider(StockAggregate stock) {
    return factory.create(stock);
  }

  /** Returns Spark's own function for one thread. It generates no code until it is asked. */
  public StockAggregate newStockAggregate() {
    Supplier<AggregateDriver> lazy =
        Suppliers.memoize(() -> AggregateDriver.of(original, columns, true));
    return (rows, argumentsOf) -> {
      AggregateDriver driver = lazy.get();
      InternalRow buffer = driver.newBuffer();
      for (int row = 0; row < rows; row++) {
        driver.update(buffer, new GenericInternalRow(argumentsOf.apply(row)));
      }
      return driver.evaluate(buffer);
    };
  }
}
