"""A standalone master and two workers, each a process of its own."""

import contextlib
import functools

import pytest
from harness import (
    EXTENSION,
    QUICK_JVM,
    SKIFF_JAR,
    agrees,
    cases,
    conf_flags,
    free_port,
    jobs_started,
    run,
    server,
    session,
    setting,
    stock_outcome,
    wait_for,
)
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

EXECUTORS = {
    "spark.executor.memory": "768m",
    "spark.executor.extraJavaOptions": QUICK_JVM,
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.cores.max": "2",
    # A busy machine must not change a route.
    "spark.skiff.local.maxTime": "10min",
    # Generated code that does not compile on an executor must fail, and not be interpreted.
    "spark.sql.codegen.fallback": "false",
    "spark.sql.codegen.factoryMode": "CODEGEN_ONLY",
}
SERIALIZERS = {
    "java": "org.apache.spark.serializer.JavaSerializer",
    "kryo": "org.apache.spark.serializer.KryoSerializer",
}
TABLES = {
    "events": """
        SELECT int(id) id, pmod(hash(id, 1), 1000) grp, pmod(hash(id, 2), 200) code,
          concat('user', id % 50, ',GET,', if(id % 9 = 0, 'error', 'ok')) line
        FROM range(0, 120000, 1, 2)""",
    "codes": "SELECT int(id) code, if(id % 9 = 0, 'é', 'n') || id name FROM range(0, 200, 1, 2)",
    "prices": "SELECT id day, sin(id) a, cos(id / 3) b, id % 7 c FROM range(0, 60, 1, 2)",
}
FEW = "(SELECT * FROM events WHERE id % 300 = 0)"
LISTS = " OR ".join(f"code IN ({i}, {i + 50}, {i + 100})" for i in range(9))


def replacements(spark):
    frame = spark.table("codes")
    for i in range(6):
        frame = frame.withColumn("code", F.when(F.col("code") == i, i + 2).otherwise(F.col("code")))
    return frame.orderBy("name").collect()


def literal_frames(spark):
    frames = [spark.createDataFrame([(i, str(i))], "n INT, s STRING") for i in range(3)]
    return functools.reduce(DataFrame.union, frames).groupBy().sum("n").collect()


REWRITES = {
    "PushFilterIntoRollingPairs": """
        SELECT day, left, right, round(corr, 9) FROM rolling_corr(TABLE(prices), 'day', 10)
        WHERE corr > 0.2 AND day > 20""",
    "MergeLiteralFrames": literal_frames,
    "MergeFilteredAggregates": """
        SELECT 'a', sum(code) FROM events WHERE grp > 10
        UNION ALL SELECT 'b', max(code) FROM events WHERE grp < 500""",
    "MergeFilteredScans": """
        SELECT tag, sum(code) FROM (
          SELECT 'a' tag, code FROM events WHERE grp > 10
          UNION ALL SELECT 'b', code FROM events WHERE grp < 500) GROUP BY tag""",
    "ReplaceTailWithTopN": lambda spark: spark.table("events").orderBy("grp", "id").tail(5),
    "DeferColumnsPastTopN": "SELECT sha2(line, 256), grp, id FROM events ORDER BY grp, id LIMIT 5",
    "KeepTopRowsPerGroup": """
        SELECT * FROM (SELECT id, rank() OVER (PARTITION BY code ORDER BY grp) r FROM events)
        WHERE r <= 2""",
    "TranslatePythonUdfs": "SELECT sum(halved(code)) FROM events",
    "TranslateJvmUdfs": "SELECT score(code, name) FROM codes",
    "SlideWindowAggregates": f"""
        SELECT id, sum(grp) OVER w, max(line) OVER w, round(stddev(grp) OVER w, 6),
          row_number() OVER (PARTITION BY code % 3 ORDER BY id)
        FROM {FEW} WINDOW w AS (PARTITION BY code % 3 ORDER BY id ROWS 30 PRECEDING)""",
    "DropWeakerBounds": "SELECT count(*) FROM events WHERE grp > 100 AND grp > 200",
    "OrderConjuncts": "SELECT count(*) FROM events WHERE line LIKE '%1%or' AND grp = 7",
    "OrderJoins": """
        SELECT count(*) FROM events a JOIN events b ON a.id = b.id JOIN codes c ON b.code = c.code
        WHERE c.name = 'n7'""",
    "ChooseBuildSide": """
        SELECT sum(a.id) FROM events a JOIN events b ON a.grp = b.id WHERE b.code = 3""",
    "CollapseReplacementChain": replacements,
    "ReplaceCaseWithLookup": f"""
        SELECT {cases(12, "WHEN name = 'n#' THEN 'x#'")}, {cases(12, "WHEN code = # THEN -#")}
        FROM codes""",
    "ReplaceCaseWithSearch": f"SELECT {cases(12, 'WHEN a < # / 12 THEN #')} FROM prices",
    "MergeInLists": f"SELECT count(*) FROM events WHERE {LISTS}",
    "ReplaceSplitWithField": f"SELECT split(line, ',')[2] FROM {FEW}",
    "ReplaceRegexWithText": f"SELECT regexp_replace(line, ',', ';'), line RLIKE 'err' FROM {FEW}",
}


@pytest.fixture(scope="module")
def master(folder):
    port = free_port()
    url = f"spark://127.0.0.1:{port}"
    with contextlib.ExitStack() as running:

        def start(name, ready, role, *arguments):
            program = f"org.apache.spark.deploy.{role.lower()}.{role}"
            address = ["--host", "127.0.0.1", "--webui-port", free_port()]
            log = folder / f"{name}.log"
            running.enter_context(server(log, ready, "spark-class", program, *address, *arguments))

        start("master", "I have been elected leader", "Master", "--port", port)
        for name in "worker1", "worker2":
            resources = ["--cores", 1, "--memory", "1g", "--work-dir", folder / name]
            start(name, "Successfully registered", "Worker", *resources, url)
        yield url


@pytest.fixture(scope="class", params=SERIALIZERS)
def spark(request, master, folder, user_jar):
    settings = EXECUTORS | {
        "spark.serializer": SERIALIZERS[request.param],
        "spark.kryo.registrationRequired": "true",
        "spark.jars": str(user_jar),
        "spark.hadoop.fs.guarded.impl": "ExecutorOnlyFileSystem",
    }
    with session(master, settings) as spark:
        for name, sql in TABLES.items():
            spark.sql(sql).write.mode("ignore").parquet(str(folder / name))
            spark.read.parquet(str(folder / name)).createTempView(name)
        spark.udf.register("halved", lambda n: n // 2 if n % 2 else -n, "long")
        spark.udf.registerJavaFunction("score", "Score", "string")
        studied = "SELECT * FROM skiff_statistics()"
        # Each look ends the pause in which Skiff works.
        wait_for(lambda: len(spark.sql(studied).collect()) == 10, "statistics", pause=2)
        yield spark


def large(spark):
    return setting(spark, "spark.skiff.local.maxBytes", "1")


class TestSession:
    def test_both_workers_have_an_executor(self, spark):
        assert spark.sparkContext._jsc.sc().getExecutorIds().size() == 2

    def test_every_rewrite_is_tried(self, spark):
        rules = spark._jsparkSession.experimental().extraOptimizations()
        names = {rules.apply(i).ruleName().split(".")[-1] for i in range(rules.size())}
        assert names == set(REWRITES)

    @pytest.mark.parametrize("name", REWRITES)
    def test_a_rewrite_in_the_driver_and_on_executors(self, spark, name):
        query = REWRITES[name]
        query = functools.partial(query, spark) if callable(query) else query
        expected = stock_outcome(spark, query)
        jobs = jobs_started(spark)
        if name == "TranslateJvmUdfs":
            agrees(spark, query, "spark/user_code_on_cluster", expected)
        else:
            agrees(spark, query, "local", expected)
            assert jobs_started(spark) == jobs
        # Under this threshold, Spark itself broadcasts the small tables only.
        with large(spark), setting(spark, "spark.sql.autoBroadcastJoinThreshold", "200k"):
            assert name in agrees(spark, query, "spark/too_large", expected).rewrites
        assert jobs_started(spark) > jobs

    def test_rows_that_fail_a_guard_reach_python_on_executors(self, spark):
        spark.udf.register("shout", lambda text: text.upper(), "string")
        query = "SELECT shout(name) FROM codes"
        assert "TranslatePythonUdfs" in agrees(spark, query, "fallback/data_error").rewrites

    def test_other_user_code_stays_out_of_the_driver(self, spark):
        spark.udf.register("digits", lambda n: sum(int(digit) for digit in str(n)), "long")
        agrees(spark, "SELECT digits(code) FROM codes", "spark/user_code_on_cluster")

    def test_rolling_correlation_on_executors_is_that_of_a_window(self, spark):
        window = """
            SELECT * FROM (SELECT day, round(corr(a, b) OVER (ORDER BY day ROWS 9 PRECEDING), 9) r
              FROM prices) WHERE day >= 9"""
        pairs = """
            SELECT day, round(corr, 9) r FROM rolling_corr(TABLE(prices), 'day', 10)
            WHERE left = 'a' AND right = 'b' AND day >= 9"""
        with large(spark):
            agrees(spark, pairs, "spark/too_large", stock_outcome(spark, window))

    def test_a_slow_query_goes_to_the_executors(self, spark):
        query = "SELECT count(DISTINCT sha2(line || id, 256)) FROM events"
        with setting(spark, "spark.skiff.local.maxTime", "0ms"):
            agrees(spark, query, "fallback/over_budget")

    def test_a_cached_table_is_read_from_the_executors_blocks(self, spark):
        spark.sql("CACHE TABLE held AS SELECT * FROM codes WHERE code > 5")
        agrees(spark, "SELECT name, rand(1), spark_partition_id() FROM held", "local")
        spark.sql("UNCACHE TABLE held")

    def test_files_that_only_executors_can_read(self, spark, folder):
        path = f"guarded://{folder}/codes"
        query = "SELECT count(name) FROM guarded"
        spark.read.option("ignoreCorruptFiles", True).parquet(path).createTempView("guarded")
        agrees(spark, query, "spark/unsupported")
        spark.read.parquet(path).createOrReplaceTempView("guarded")
        agrees(spark, query, "fallback/data_error")
        agrees(spark, "SELECT max(code) FROM guarded", "spark/gave_up_before")
        agrees(spark, "SELECT max(code) FROM codes", "local")


def test_lambdas_from_spark_shell(master):
    script = """
        case class Item(id: Long, name: String)
        val limit = 40
        val label = udf((n: Long, s: String) => if (n % 3 == 0) s.toUpperCase else s + n)
        def items = spark.range(100).selectExpr("id", "if(id % 9 = 0, 'é', 'n') name").as[Item]
        def rows() = items.filter(_.id % 2 == 0).select(label($"id", $"name")).collect().toSeq
        def last() = spark.sql("SELECT * FROM skiff_history()").collect().last
        val actual = rows()
        println("rewrites: " + last().getAs[Any]("rewrites"))
        spark.range(100).groupBy($"id" % 3).count().collect()
        println("small: " + last().getAs[String]("route"))
        spark.conf.set("spark.skiff.enabled", false)
        println("same: " + (actual.size == 50 && actual == rows()))
    """
    flags = conf_flags(EXECUTORS | {"spark.sql.extensions": EXTENSION})
    output = run("spark-shell", "--master", master, "--jars", SKIFF_JAR, *flags, stdin=script)
    for line in "(TranslateJvmUdfs)", "small: local", "same: true":
        assert line in output, output


def test_a_jar_that_only_the_driver_has(master, folder):
    lookup = cases(10, "WHEN id = # THEN #")
    script = folder / "driver_only.py"
    script.write_text(f"""
from pyspark.sql import SparkSession
spark = SparkSession.builder.getOrCreate()
for size in 10, 10_000_000:
    print(spark.sql(f"SELECT sum({lookup}) n FROM range({{size}})").first())
print([row.route for row in spark.sql("SELECT * FROM skiff_history()").collect()])
""")
    skiff = {"spark.sql.extensions": EXTENSION, "spark.plugins": "dev.skiff.SkiffPlugin"}
    flags = conf_flags(EXECUTORS | skiff | {"spark.log.level": "WARN"})
    output = run(
        "spark-submit", "--master", master, "--driver-class-path", SKIFF_JAR, *flags, script
    )
    assert output.count("Row(n=45)") == 2, output
    assert "['local', 'spark']" in output
    assert output.count("Skiff's rewrites are off") == 1
