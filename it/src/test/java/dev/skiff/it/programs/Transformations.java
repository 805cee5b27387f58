package dev.skiff.it.programs;

import static dev.skiff.it.programs.Known.Fact.AGREEMENT;
import static dev.skiff.it.programs.Known.Fact.FILES;
import static dev.skiff.it.programs.Known.Fact.FLOW;
import static dev.skiff.it.programs.Known.Fact.ORDER;
import static dev.skiff.it.programs.Known.Fact.PLACES;
import static dev.skiff.it.programs.Known.Fact.ROWS;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.udf;

import dev.skiff.it.fuzz.Choices;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.types.DataTypes;

/** The steps that make one DataFrame from others, each with what it leaves open. */
final class Transformations {
  private final Choices choices;
  private final Draft draft;

  Transformations(Choices choices, Draft draft) {
    this.choices = choices;
    this.draft = draft;
  }

  void add() {
    Frame from = draft.recentFrame();
    new Menu()
        .add(3, () -> filter(from, choices.oneOf("v < 3", "id % 2 = 0", "k = 1", "id >= 4")))
        .add(2, () -> assign(from, choices.oneOf("v + 1", "id % 3"), from.known()))
        .add(10, () -> repartition(from))
        .add(3, () -> coalesce(from))
        .add(5, () -> union(from, draft.anyFrame()))
        .add(3, () -> unionOfBranches(from))
        .add(6, () -> join(from, draft.anyFrame()))
        .add(7, () -> aggregate(from))
        .add(2, () -> firstOfEachKey(from))
        .add(4, () -> window(from))
        .add(6, () -> sort(from))
        .add(3, () -> limit(from))
        .add(3, () -> limit(sort(from)))
        .add(2, () -> offset(from))
        .add(4, () -> observe(from))
        .add(7, () -> userCode(from))
        .add(5, () -> sample(from))
        .add(4, () -> partitionValue(from))
        .runOne(choices);
  }

  void store() {
    Frame from = draft.recentFrame();
    Known stored = from.known().stored();
    new Menu()
        // The projection keeps the cache from standing in for the DataFrame under it.
        .add(5, () -> derive(from, "select(\"*\").cache()", stored, in -> in.select("*").cache()))
        .add(3, () -> derive(from, "localCheckpoint()", stored, Dataset::localCheckpoint))
        .add(
            2,
            () -> derive(from, "localCheckpoint(false)", stored, in -> in.localCheckpoint(false)))
        .add(1, () -> derive(from, "checkpoint()", stored, Dataset::checkpoint))
        .add(
            1,
            () ->
                derive(
                    from,
                    "sparkSession.createDataFrame(%s.rdd, schema)".formatted(from),
                    stored,
                    in -> in.sparkSession().createDataFrame(in.javaRDD(), in.schema())))
        .runOne(choices);
  }

  private Frame derive(Frame from, String call, Known known, UnaryOperator<Dataset<Row>> step) {
    return draft.define(from + "." + call, known, run -> step.apply(from.in(run)));
  }

  private Frame filter(Frame from, String condition) {
    return derive(
        from,
        "where(\"%s\")".formatted(condition),
        from.known().countFollows(ROWS),
        in -> in.where(condition));
  }

  private void assign(Frame from, String value, Known known) {
    derive(
        from,
        "withColumn(\"v\", expr(\"%s\"))".formatted(value),
        known,
        in -> in.withColumn("v", expr(value).cast("long")));
  }

  private void repartition(Frame from) {
    int n = choices.oneOf(List.of(2, 3, 4, 1));
    Known dealt = from.known().without(ORDER).with(FILES);
    Known chosen = from.known().shuffled();
    new Menu()
        .add(3, () -> derive(from, "repartition(%d)".formatted(n), dealt, in -> in.repartition(n)))
        .add(
            4,
            () ->
                derive(
                    from,
                    "repartition(%d, $\"k\")".formatted(n),
                    dealt.with(PLACES),
                    in -> in.repartition(n, col("k"))))
        .add(2, () -> derive(from, "repartition($\"k\")", chosen, in -> in.repartition(col("k"))))
        .add(
            1,
            () ->
                derive(
                    from,
                    "repartitionByRange(%d, $\"id\")".formatted(n),
                    dealt,
                    in -> in.repartitionByRange(n, col("id"))))
        .runOne(choices);
  }

  private void coalesce(Frame from) {
    int n = choices.between(1, 2);
    Known known = n == 1 ? from.known().with(FILES, PLACES) : from.known();
    derive(from, "coalesce(%d)".formatted(n), known, in -> in.coalesce(n));
  }

  private void union(Frame left, Frame right) {
    draft.define(
        "%s.union(%s)".formatted(left, right),
        left.known().and(right.known()),
        run -> left.in(run).union(right.in(run)));
  }

  /** Filters of one input, or aggregates of such filters, which Skiff merges. */
  private void unionOfBranches(Frame from) {
    Frame left = filter(from, "k = 1");
    Frame right = filter(from, choices.oneOf("k = 2", "v < 3"));
    switch (choices.below(4)) {
      case 0, 1 -> union(left, right);
      case 2 -> union(total(left), total(right));
      default -> union(sums(left), sums(right));
    }
  }

  /** No join multiplies its rows by much: ids seldom repeat, and a key has one sum. */
  private void join(Frame left, Frame other) {
    String type = choices.oneOf("inner", "inner", "left", "left_semi", "left_anti");
    String key = choices.oneOf("id", "k");
    boolean filters = type.startsWith("left_");
    Frame right = key.equals("k") && !filters ? sums(other) : other;
    String hint = choices.oneOf("", "", "broadcast", "merge", "shuffle_hash");
    String value = filters ? "v" : "v + nvl(v2, 9) v";
    draft.define(
        "%s.join(%s.toDF(\"id2\", \"k2\", \"v2\")%s, expr(\"%s = %s2\"), \"%s\").selectExpr(\"id\", \"k\", \"%s\")"
            .formatted(
                left,
                right,
                hint.isEmpty() ? "" : ".hint(\"" + hint + "\")",
                key,
                key,
                type,
                value),
        left.known().and(right.known()).countFollows(ROWS).shuffled(),
        run -> {
          Dataset<Row> renamed = right.in(run).toDF("id2", "k2", "v2");
          return left.in(run)
              .join(
                  hint.isEmpty() ? renamed : renamed.hint(hint),
                  col(key).equalTo(col(key + "2")),
                  type)
              .selectExpr("id", "k", value);
        });
  }

  private void aggregate(Frame from) {
    new Menu()
        .add(5, () -> sums(from))
        .add(1, () -> total(from))
        .add(1, () -> derive(from, "distinct()", grouped(from), Dataset::distinct))
        .runOne(choices);
  }

  private static Known grouped(Frame from) {
    return from.known().countFollows(ROWS).shuffled();
  }

  private Frame sums(Frame from) {
    return byKey(from, "sum(v)", grouped(from));
  }

  private Frame byKey(Frame from, String value, Known known) {
    return derive(
        from,
        "groupBy(\"k\").agg(expr(\"min(id) id\"), expr(\"%s v\")).select(\"id\", \"k\", \"v\")"
            .formatted(value),
        known,
        in -> in.groupBy("k").agg(expr("min(id) id"), expr(value + " v")).select("id", "k", "v"));
  }

  private Frame total(Frame from) {
    return derive(
        from,
        "selectExpr(\"count(*) id\", \"0L k\", \"nvl(sum(v), 0) v\")",
        grouped(from),
        in -> in.selectExpr("count(*) id", "0L k", "nvl(sum(v), 0) v"));
  }

  private void firstOfEachKey(Frame from) {
    Known known = from.known().countFollows(ROWS).valuesFollow(ORDER).shuffled();
    if (choices.percent(50)) {
      derive(from, "dropDuplicates(\"k\")", known, in -> in.dropDuplicates("k"));
    } else {
      byKey(from, "first(v)", known);
    }
  }

  private void window(Frame from) {
    Known known = from.known().shuffled();
    new Menu()
        .add(2, () -> assign(from, "sum(v) OVER (PARTITION BY k)", known))
        .add(2, () -> assign(from, "row_number() OVER (PARTITION BY k ORDER BY id, v)", known))
        .add(1, () -> assign(from, "rank() OVER (ORDER BY v)", known))
        .add(
            1,
            () ->
                assign(
                    from,
                    "row_number() OVER (PARTITION BY k ORDER BY v)",
                    known.valuesFollow(ORDER)))
        .runOne(choices);
  }

  /** Rows that tie in all three columns cannot be told apart. */
  private Frame sort(Frame from) {
    boolean ties = choices.percent(30);
    String first = choices.oneOf("k", "v");
    String[] rest = ties ? new String[0] : new String[] {"id", first.equals("k") ? "v" : "k"};
    String keys = ties ? first : first + "\", \"" + String.join("\", \"", rest);
    Known known = ties ? from.known().tied() : from.known();
    if (choices.percent(40)) {
      return derive(
          from,
          "sortWithinPartitions(\"%s\")".formatted(keys),
          known.has(FILES) && known.has(PLACES) ? known : known.without(ORDER),
          in -> in.sortWithinPartitions(first, rest));
    }
    return derive(
        from,
        "orderBy(\"%s\")".formatted(keys),
        ties ? known.shuffled() : known.shuffled().with(ORDER),
        in -> in.orderBy(first, rest));
  }

  private void limit(Frame from) {
    int n = choices.oneOf(List.of(3, 7));
    derive(from, "limit(%d)".formatted(n), from.known().valuesFollow(ORDER), in -> in.limit(n));
  }

  private void offset(Frame from) {
    derive(from, "offset(1)", from.known().valuesFollow(ORDER), in -> in.offset(1));
  }

  private void observe(Frame from) {
    String name = draft.newName("m");
    String metric = choices.oneOf("sum(v)", "sort_array(collect_set(k))", "percentile(v, 0.5)");
    derive(
        from,
        "observe(\"%s\", expr(\"count(*)\"), expr(\"%s\"))".formatted(name, metric),
        from.known(),
        in -> in.observe(name, expr("count(*)"), expr(metric)));
  }

  private void userCode(Frame from) {
    String name = draft.newName("logged");
    if (choices.percent(30)) {
      draft.define(
          "%s.mapPartitions(%s)".formatted(from, name),
          from.known(),
          run ->
              from.in(run).mapPartitions(run.userCode(name), Encoders.row(from.in(run).schema())));
      return;
    }
    boolean deterministic = !choices.percent(30);
    boolean filters = choices.percent(25);
    String call =
        "udf(%s)%s($\"id\")".formatted(name, deterministic ? "" : ".asNondeterministic()");
    draft.define(
        (filters ? "%s.where(%s > 0)" : "%s.withColumn(\"v\", %s)").formatted(from, call),
        filters ? from.known().countFollows(ROWS) : from.known(),
        run -> {
          UserDefinedFunction function = udf(run.userCode(name), DataTypes.LongType);
          Column value =
              (deterministic ? function : function.asNondeterministic()).apply(col("id"));
          return filters ? from.in(run).where(value.gt(0)) : from.in(run).withColumn("v", value);
        });
  }

  private void sample(Frame from) {
    Known drawn = from.known().countFollows(FLOW).without(AGREEMENT);
    // A split sorts each partition first.
    Known split = from.known().countFollows(PLACES).without(AGREEMENT);
    new Menu()
        .add(2, () -> derive(from, "sample(0.6, 1)", drawn, in -> in.sample(0.6, 1)))
        .add(
            1,
            () -> derive(from, "where(\"rand(1) < 0.6\")", drawn, in -> in.where("rand(1) < 0.6")))
        .add(
            2,
            () ->
                derive(
                    from,
                    "randomSplit(Array(0.6, 0.4), 1)(0)",
                    split.has(FILES) ? split : split.without(ORDER),
                    in -> in.randomSplit(new double[] {0.6, 0.4}, 1)[0]))
        .runOne(choices);
  }

  private void partitionValue(Frame from) {
    Known known = from.known().without(AGREEMENT);
    new Menu()
        .add(2, () -> assign(from, "spark_partition_id()", known.valuesFollow(PLACES)))
        .add(1, () -> assign(from, "monotonically_increasing_id()", known.valuesFollow(FLOW)))
        .add(1, () -> assign(from, "sign(length(input_file_name()))", known.valuesFollow(FLOW)))
        .runOne(choices);
  }
}
