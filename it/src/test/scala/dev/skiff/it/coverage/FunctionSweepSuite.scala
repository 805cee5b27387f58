package dev.skiff.it.coverage

import dev.skiff.internal.kernel.KernelProbe
import dev.skiff.internal.run.{GiveUp, Limits, Run}
import dev.skiff.internal.spark.version.SparkRelease.V4_0
import dev.skiff.internal.spark.{Nodes, Values}
import dev.skiff.it.fixture.{ParitySuite, Sessions}
import java.time.Duration
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, OneRowRelation, Project}
import org.apache.spark.sql.catalyst.util.{ArrayBasedMapData, ArrayData, GenericArrayData}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String
import scala.jdk.CollectionConverters._
import scala.util.{Failure, Success, Try, Using}

/**
 * Compares the engine with Spark's generated code for every registered function. Each call in a
 * function's own examples gets columns for arguments, which then take edge values and null.
 */
class FunctionSweepSuite extends ParitySuite {

  /** One test takes as long as a sample of any ten suites. */
  override protected def sample: Set[String] = Set.empty

  private def state = sessions.stock.sessionState

  /** With a huge number, these take gigabytes or minutes. */
  private val sized = ("array_insert array_repeat bround ceil ceiling floor format_number lpad " +
    "randstr repeat round rpad sequence space truncate").split(' ').toSet

  private def edges(dataType: DataType, example: Any, huge: Boolean): Seq[Any] =
    null +: (dataType match {
      case IntegerType => Seq(0, 1, -1, 2, 70) ++ Seq(Int.MinValue, Int.MaxValue).filter(_ => huge)
      case LongType => Seq(0L, 1L, -1L) ++ Seq(Long.MinValue, Long.MaxValue).filter(_ => huge)
      case ByteType => Seq[Byte](0, -1, Byte.MinValue, Byte.MaxValue)
      case ShortType => Seq[Short](0, -1, Short.MinValue, Short.MaxValue)
      case BooleanType => Seq(true, false)
      case DoubleType => Seq(0.0, -0.0, -2.5, 1e300, Double.NaN, Double.PositiveInfinity)
      case FloatType => Seq(0f, -0f, -2.5f, Float.NaN, Float.NegativeInfinity)
      case decimal: DecimalType =>
        Seq(
          Decimal(0L, decimal.precision, decimal.scale),
          Decimal(-1L, decimal.precision, decimal.scale))
      case _: StringType =>
        Seq("", " ", "0", "-1", "a,B", "é\ud83d\ude00", "%\\").map(UTF8String.fromString)
      case BinaryType => Seq(Array[Byte](), Array[Byte](-1, 0))
      case DateType => Seq(0, -719162, 2932896)
      case TimestampType | TimestampNTZType | _: DayTimeIntervalType =>
        Seq(0L, -1L, 253402300799999999L)
      case _: YearMonthIntervalType => Seq(0, -1)
      case array: ArrayType =>
        val first = Option(example.asInstanceOf[ArrayData])
          .flatMap(_.toSeq[Any](array.elementType).headOption)
          .orNull
        val odd = edges(array.elementType, first, huge)
        Seq(Nil, Seq(null), odd, first +: odd :+ first).map(items =>
          new GenericArrayData(items.toArray))
      case _: MapType => Seq(ArrayBasedMapData(Array[Any](), Array[Any]()))

      case _ => Nil
    })

  private def nullable(dataType: DataType) = dataType match {
    case array: ArrayType => array.copy(containsNull = true)
    case other => other
  }

  private def optimized(value: Expression, input: LogicalPlan) = Try {
    state.executePlan(Project(Seq(Alias(value, "value")()), input)).optimizedPlan
  }.toOption.collect { case Project(Seq(Alias(child, _)), leaf) if leaf.children.isEmpty => child }

  private def withColumns(call: UnresolvedFunction, columns: Map[Int, Attribute]) = {
    val arguments = call.arguments.zipWithIndex.map { case (given, i) =>
      columns.getOrElse(i, given)
    }
    val input = Nodes.scan(
      sessions.stock,
      sessions.stock.sparkContext.emptyRDD[InternalRow],
      columns.values.toSeq)
    optimized(call.withNewChildren(arguments ++ call.children.drop(arguments.size)), input)
  }

  private def callsOf(name: String) = {
    val examples = state.catalog
      .lookupFunctionInfo(state.sqlParser.parseFunctionIdentifier(s"`$name`"))
      .getExamples
    for {
      example <- "> (SELECT .*);".r.findAllMatchIn(examples).toSeq
      plan <- Try(state.sqlParser.parsePlan(example.group(1))).toOption.toSeq
      call <- plan.expressions.flatMap(_.collect {
        case call: UnresolvedFunction if call.nameParts.last.equalsIgnoreCase(name) => call
      })
    } yield call
  }

  /** Gives how many rows were compared, and the differences. */
  private def sweep(run: Run, name: String, call: UnresolvedFunction): (Int, Seq[String]) = {
    val constants = call.arguments.zipWithIndex.flatMap { case (argument, i) =>
      optimized(argument, OneRowRelation()).collect { case constant: Literal => i -> constant }
    }.toMap
    val all = constants.map { case (i, constant) =>
      i -> AttributeReference(s"c$i", nullable(constant.dataType))()
    }
    // Some arguments must be constants.
    val columns =
      if (withColumns(call, all).nonEmpty) all
      else all.filter(column => withColumns(call, Map(column)).nonEmpty)
    val compared = for {
      expression <- withColumns(call, columns).filter(_.deterministic && columns.nonEmpty).toSeq
      (indexes, input) = columns.toSeq.unzip
      generated = UnsafeProjection.create(Seq(expression), input)
      _ = generated.initialize(0)
      engine = KernelProbe.evaluator(
        run,
        expression,
        input.asJava.asInstanceOf[java.util.List[Attribute]])
      pack = Values.packer(Seq(expression.dataType).asJava)
      example = indexes.map(constants(_).value)
      varied <- input.indices
      edge <- edges(input(varied).dataType, example(varied), !sized(name))
      nulled <- -1 +: input.indices.filter(_ != varied)
      row = InternalRow.fromSeq(example.updated(varied, edge).zipWithIndex.map { case (value, i) =>
        if (i == nulled) null else value
      })
    } yield (Try(pack(generated(row)).copy()), Try(pack(InternalRow(engine(row))).copy())) match {
      case (_, Failure(_: GiveUp)) => None
      // Generated code keeps a map's builder, which an error in an earlier row leaves unusable.
      case (Failure(_: AssertionError), _) => None
      case (Success(expected), Success(actual)) if expected == actual => None
      case (expected, actual) =>
        val shown =
          Seq(expected, actual).map(_.map(_.get(0, expression.dataType)).toString.take(120))
        Some(s"$expression on $row: Spark gives ${shown.head}, and Skiff ${shown.last}")
    }
    (compared.size, compared.flatten.take(2))
  }

  for (ansi <- Seq(true, false))
    test(s"every function gives what its generated code gives, with ANSI mode $ansi") {
      sessions.withSettings("spark.sql.ansi.enabled" -> ansi.toString) {
        val limits = new Limits(1L << 30, 1L << 30, 1L << 30, Duration.ofHours(1), 1)
        val results = Sessions.activate(sessions.stock) { _ =>
          for {
            name <- state.functionRegistry.listFunction().map(_.funcName).distinct.sorted
            if name != "aes_encrypt" // It draws its initial vector.
            call <- callsOf(name).take(4)
          } yield name -> Using.resource(new Run(sessions.stock, limits))(sweep(_, name, call))
        }
        val swept = results.filter(_._2._1 > 0).map(_._1).distinct.size
        assert(swept >= (if (isAtLeast(V4_0)) 281 else 280))
        val differences = results.flatMap(_._2._2)
        assert(differences.isEmpty, differences.mkString("\n", "\n", ""))
      }
    }
}
