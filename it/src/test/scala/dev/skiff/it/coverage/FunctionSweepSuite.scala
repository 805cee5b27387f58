package dev.skiff.it.coverage

import dev.skiff.internal.kernel.KernelProbe
import dev.skiff.internal.run.{GiveUp, Limits, Run}
import dev.skiff.internal.spark.{Nodes, Values}
import dev.skiff.it.fixture.{ParitySuite, Sessions}
import java.time.Duration
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.analysis.{UnresolvedAttribute, UnresolvedFunction}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, OneRowRelation, Project}
import org.apache.spark.sql.catalyst.util.{ArrayBasedMapData, ArrayData, GenericArrayData}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.{CalendarInterval, UTF8String}
import scala.collection.mutable
import scala.jdk.CollectionConverters._
import scala.util.{Failure, Success, Try, Using}

/**
 * Compares the engine with Spark's generated code for every registered function. Each call in a
 * function's own examples gets columns for arguments, which then take edge values and null, and
 * also each other type that the function accepts.
 */
class FunctionSweepSuite extends ParitySuite {

  /** One sweep takes as long as a sample of any ten suites. */
  override protected def sample: Set[String] = Set(testNames.last)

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
        Seq("", " ", "0", "-1", "a,B", "A,b", "é\ud83d\ude00", "%\\").map(UTF8String.fromString)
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
      case map: MapType =>
        val (keys, values) = (edges(map.keyType, null, huge).tail, edges(map.valueType, null, huge))
        ArrayBasedMapData(Array[Any](), Array[Any]()) +: keys.zip(values).map { case (key, value) =>
          ArrayBasedMapData(Array(key), Array(value))
        }
      case struct: StructType =>
        val fields = struct.toSeq.map(field => edges(field.dataType, null, huge))
        (0 until (0 +: fields.map(_.size)).max).map(i =>
          InternalRow.fromSeq(fields.map(values => values(i % values.size))))
      case CalendarIntervalType =>
        Seq((0, 0, 0L), (0, 1, 0L), (1, -1, 1L), (-13, 40, -86400000001L)).map {
          case (months, days, micros) => new CalendarInterval(months, days, micros)
        }
      case _ if dataType.typeName.startsWith("time(") => Seq(0L, 1000L, 86399999999000L)
      case _ if dataType.typeName == "variant" =>
        Seq("null", "1", "-0.0", "[1.5, null]", """{"a": "b"}""").map(json =>
          sessions.stock
            .sql(s"SELECT parse_json('$json')")
            .queryExecution
            .toRdd
            .map(_.copy())
            .first()
            .get(0, dataType))
      case _ => Nil
    })

  private def nullable(dataType: DataType): DataType = dataType match {
    case array: ArrayType => ArrayType(nullable(array.elementType))
    case map: MapType => MapType(nullable(map.keyType), nullable(map.valueType))
    case struct: StructType =>
      StructType(struct.map(field => StructField(field.name, nullable(field.dataType))))
    case other => other
  }

  private def optimized(value: Expression, input: LogicalPlan) = Try {
    state.executePlan(Project(Seq(Alias(value, "value")()), input)).optimizedPlan
  }.toOption.collect { case Project(Seq(Alias(child, _)), leaf) if leaf.children.isEmpty => child }

  /** Resolves and optimises a call over some columns. */
  private def over(call: Expression, columns: Seq[Attribute]) = {
    val empty = sessions.stock.sparkContext.emptyRDD[InternalRow]
    optimized(call, Nodes.scan(sessions.stock, empty, columns)).filter(_.deterministic)
  }

  private def withColumns(call: UnresolvedFunction, columns: Map[Int, Attribute]) = {
    val arguments = call.arguments.zipWithIndex.map { case (given, i) =>
      columns.getOrElse(i, given)
    }
    over(
      call.withNewChildren(arguments ++ call.children.drop(arguments.size)),
      columns.values.toSeq)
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

  /** An expression, and the values of its columns in each row. */
  private case class Trial(expression: Expression, input: Seq[Attribute], rows: Seq[Seq[Any]])

  private def constantsOf(call: UnresolvedFunction) = call.arguments.zipWithIndex.flatMap {
    case (argument, i) =>
      optimized(argument, OneRowRelation()).collect { case constant: Literal => i -> constant }
  }.toMap

  /** Varies each argument of an example in turn, with each other one null and not. */
  private def aroundExample(name: String, call: UnresolvedFunction): Seq[Trial] = {
    val constants = constantsOf(call)
    val all = constants.map { case (i, constant) =>
      i -> AttributeReference(s"c$i", nullable(constant.dataType))()
    }
    // Some arguments must be constants.
    val columns =
      if (withColumns(call, all).nonEmpty) all
      else all.filter(column => withColumns(call, Map(column)).nonEmpty)
    val (indexes, input) = columns.toSeq.unzip
    val example = indexes.map(constants(_).value)
    val rows = for {
      varied <- input.indices
      edge <- edges(input(varied).dataType, example(varied), !sized(name))
      nulled <- -1 +: input.indices.filter(_ != varied)
    } yield example.updated(varied, edge).zipWithIndex.map { case (value, i) =>
      if (i == nulled) null else value
    }
    withColumns(call, columns).filter(_ => columns.nonEmpty).map(Trial(_, input, rows)).toSeq
  }

  /** Those that this release has. */
  private lazy val types: Seq[DataType] = CalendarIntervalType +: ArrayType(CalendarIntervalType) +:
    """boolean; tinyint; int; bigint; float; double; decimal(9,2); decimal(38,10); string; binary;
      string collate UTF8_LCASE; string collate UNICODE_CI_RTRIM; date; timestamp; timestamp_ntz;
      time; interval year to month; interval day to second; variant; array<double>; array<binary>;
      array<string collate UTF8_LCASE>; map<string, double>; map<double, decimal(38,10)>;
      struct<a: double, b: binary>; struct<a: string collate UTF8_LCASE, b: array<float>>"""
      .split(';')
      .toSeq
      .flatMap(name => Try(state.sqlParser.parseDataType(name)).toOption)

  private def leaves(dataType: DataType): Seq[DataType] = dataType match {
    case array: ArrayType => leaves(array.elementType)
    case map: MapType => leaves(map.keyType) ++ leaves(map.valueType)
    case struct: StructType => struct.flatMap(field => leaves(field.dataType))
    case leaf => Seq(leaf)
  }

  private def replaced(dataType: DataType, from: DataType, to: DataType): DataType =
    dataType match {
      case array: ArrayType => ArrayType(replaced(array.elementType, from, to))
      case map: MapType =>
        MapType(replaced(map.keyType, from, to), replaced(map.valueType, from, to))
      case struct: StructType =>
        StructType(struct.map(field => StructField(field.name, replaced(field.dataType, from, to))))
      case leaf => if (leaf == from) to else leaf
    }

  /** Gives every pair of edge values to neighbouring columns. */
  private def onPairs(expression: Expression, input: Seq[Attribute], huge: Boolean): Trial = {
    val values = input.map(column => cachedEdges(column.dataType, huge))
    val most = values.map(_.size).max
    val rows =
      for (i <- 0 until most; j <- 0 until (if (input.size > 1) most else 1))
        yield values.zipWithIndex.map { case (own, k) =>
          own((if (k % 2 == 0) i else j) % own.size)
        }
    Trial(expression, input, rows)
  }

  private val knownEdges = mutable.Map.empty[(DataType, Boolean), Seq[Any]]

  private def cachedEdges(dataType: DataType, huge: Boolean) =
    knownEdges.getOrElseUpdate((dataType, huge), edges(dataType, null, huge))

  /** Puts each other type in the place of one that an example has. Casts have their own sweep. */
  private def retyped(name: String, call: UnresolvedFunction): Seq[Trial] = {
    val constants = constantsOf(call)
    for {
      from <- constants.values.toSeq.flatMap(constant => leaves(constant.dataType)).distinct
      to <- types if to != from
      columns = constants.collect {
        case (i, constant) if leaves(constant.dataType).contains(from) =>
          i -> AttributeReference(s"c$i", replaced(constant.dataType, from, to))()
      }
      expression <- withColumns(call, columns).toSeq
      if !expression.children.exists(child => child.isInstanceOf[Cast] && child.references.nonEmpty)
    } yield onPairs(expression, columns.values.toSeq, !sized(name))
  }

  /** What has a syntax of its own, and so no call among the examples. */
  private def operators: Seq[Trial] = {
    val binary = "= <=> < >= + - * / % div || & ^ LIKE ILIKE RLIKE".split(' ').map(op => s"a $op b")
    val others = Seq(
      "-a",
      "a IN (b, NULL)",
      "a[b]",
      "array(a)[0]",
      "a * 1.5",
      "a / 2",
      "CASE a WHEN b THEN a END",
      "(a, 1) = (b, 1)",
      "hash(a)",
      "xxhash64(a, b)")
    val casts =
      for (to <- types; mode <- Seq(EvalMode.fromSQLConf(state.conf), EvalMode.TRY))
        yield Cast(UnresolvedAttribute("a"), to, None, mode)
    for {
      call <- (binary.toSeq ++ others).map(state.sqlParser.parseExpression) ++ casts
      dataType <- types
      input = Seq("a", "b").map(AttributeReference(_, dataType)())
      expression <- over(call, input).toSeq if expression.references.nonEmpty
    } yield onPairs(expression, input.filter(expression.references.contains), huge = true)
  }

  private def differences(trial: Trial): Seq[String] = {
    val Trial(expression, input, rows) = trial
    val generated = UnsafeProjection.create(Seq(expression), input)
    generated.initialize(0)
    val pack = Values.packer(Seq(expression.dataType).asJava)
    val limits = new Limits(1L << 30, 1L << 30, 1L << 30, Duration.ofHours(1), 1)
    Using.resource(new Run(sessions.stock, limits)) { run =>
      val engine = KernelProbe.evaluator(run, expression, input.asJava)
      rows
        .map(InternalRow.fromSeq)
        .flatMap { row =>
          (Try(pack(generated(row)).copy()), Try(pack(InternalRow(engine(row))).copy())) match {
            case (_, Failure(_: GiveUp)) => None
            // Generated code keeps a map's builder, which an error in an earlier row leaves unusable.
            case (Failure(_: AssertionError), _) => None
            case (Success(expected), Success(actual)) if expected == actual => None
            case (expected, actual) =>
              val shown =
                Seq(expected, actual).map(_.map(_.get(0, expression.dataType)).toString.take(120))
              Some(
                s"$expression of ${input.map(_.dataType.sql).mkString(", ")} on $row: " +
                  s"Spark gives ${shown.head}, and Skiff ${shown.last}")
          }
        }
        .take(2)
    }
  }

  private def ofEachFunction(calls: Int)(trials: (String, UnresolvedFunction) => Seq[Trial]) = for {
    name <- state.functionRegistry.listFunction().map(_.funcName).distinct.sorted
    if name != "aes_encrypt" // It draws its initial vector.
    call <- callsOf(name).take(calls)
    trial <- trials(name, call)
  } yield trial

  private def sweep(name: String, least: Int)(trials: => Seq[Trial]): Unit =
    for (ansi <- Seq(true, false)) test(s"$name, with ANSI mode $ansi") {
      sessions.withSettings("spark.sql.ansi.enabled" -> ansi.toString) {
        Sessions.activate(sessions.stock) { _ =>
          val all = trials
          assert(all.size >= least)
          val found = all.flatMap(differences)
          if (found.nonEmpty) fail(found.mkString("\n", "\n", ""))
        }
      }
    }

  sweep("every function gives what its generated code gives", 500)(ofEachFunction(4)(aroundExample))
  sweep("so does every function on every type", 1000)(ofEachFunction(1)(retyped))
  sweep("so does every operator and cast", 500)(operators)

  test("a hash of an interval, in a query") {
    val hash = "hash(make_interval(0, 0, 0, quantity))"
    query(s"SELECT $hash, transform(array(1), x -> x + $hash) FROM orders").runsLocally()
    query(s"SELECT max($hash), sort_array(collect_list($hash)) FROM orders").runsLocally()
    query(s"SELECT id FROM orders ORDER BY $hash, id").ordered.runsLocally()
  }
}
