"""A program that knows nothing of Skiff. It prints the outcome of each case, as a line of JSON."""

import atexit
import builtins
import contextlib
import glob
import importlib
import json
import math
import os
import sys
import time
import uuid
from unittest import mock

from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import ensure_callback_server_started
from pyspark.sql import Row, SparkSession
from pyspark.sql import functions as F

CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


def attempt(action):
    try:
        return action()
    except Exception as error:
        return type(error).__name__


def say(name, action):
    try:
        outcome = action()
    except Exception as error:
        outcome = f"broken: {error!r}"
    print(json.dumps([name, repr(outcome)]), flush=True)


@contextlib.contextmanager
def setting(spark, key, value):
    spark.conf.set(key, value)
    yield
    spark.conf.unset(key)


def put(name, text):
    with open(name, "w") as file:
        file.write(text)
    return os.path.abspath(name)


def table(spark, schema, *rows):
    return spark.createDataFrame(list(rows), schema).coalesce(1)


@case
def queries_between_pauses(spark):
    """Think time works in the pauses, and planning has seen each shape before."""
    columns = "id", "int(id % 4) k", "id / 8 x", "string(id % 3) s"
    spark.range(0, 400, 1, 2).selectExpr(*columns).write.parquet("rows")
    rows, seen = spark.read.parquet("rows"), []
    for n in range(3):
        wide = rows.withColumn("y", F.when(F.col("k") > n, -F.col("x")).otherwise(n * -0.0))
        grouped = wide.groupBy("s").agg(F.sum("y"), F.max("id")).orderBy("s")
        joined = rows.join(grouped, "s").where(F.col("id").isin(n, 7, 300)).orderBy("id")
        time.sleep(0.7)
        seen += grouped.collect(), joined.toPandas().to_dict(), wide.where(f"id = {n}").first()
        seen += joined.tail(2), list(joined.toLocalIterator()), joined.schema, rows.count()
    return seen


def wrong(v):
    return -1


def module_of(spark, source, shipped):
    name = f"m{uuid.uuid4().hex}"
    os.makedirs("driver", exist_ok=True)
    path = put(f"driver/{name}.py", source)
    if shipped:
        spark.sparkContext.addPyFile(path)
    with mock.patch.object(sys, "path", [os.path.dirname(path), *sys.path]):
        importlib.invalidate_caches()
        return importlib.import_module(name)


def applied(spark, function):
    return attempt(lambda: spark.range(4, 5).select(F.udf(function, "long")("id")).first()[0])


@case
def a_module_that_differs_in_the_worker(spark):
    source = """
import os
def helper(v): return v + 1
def outer(v): return helper(v)
def scaled(v, by=int(os.environ.get("BY", 2))): return v * by
"""
    with mock.patch.dict(os.environ, BY="3"):
        module = module_of(spark, source, shipped=True)
    helper = module.helper
    with mock.patch.object(module, "helper", wrong):
        seen = [applied(spark, module.outer), applied(spark, module.scaled)]
    helper.__code__ = (lambda v: -2).__code__
    return *seen, applied(spark, helper), applied(spark, lambda v: helper(v))


@case
def a_module_that_the_worker_lacks(spark):
    source = "def twice(v): return v * 2\nclass Bad(Exception): pass"
    module = module_of(spark, source, shipped=False)
    bad = module.Bad

    def checked(v):
        if v < 0:
            raise bad
        return v

    def annotated(v: bad):
        return v

    return [applied(spark, each) for each in (module.twice, checked, annotated)]


@case
def built_ins_that_the_driver_has_changed(spark):
    with mock.patch.object(builtins, "abs", wrong):
        patched = applied(spark, lambda v: abs(v))
    with mock.patch.object(builtins, "EXTRA", 5, create=True):
        return patched, applied(spark, lambda v: v + EXTRA)  # noqa: F821


@case
def errors_beside_the_rows_that_a_limit_reads(spark):
    seen = []
    for arrow, bad in (False, 50), (False, 250), (True, 9_000), (True, 25_000):
        test = F.udf(lambda n, bad=bad: 1 // (n - bad) < 9, "boolean", useArrow=arrow)
        rows = spark.range(0, 30_000, 1, 1).where(test("id"))
        seen.append(attempt(lambda rows=rows: rows.take(2)))
    return seen


@case
def fields_that_python_cannot_take(spark):
    fields = "date_add(date'9999-12-31', int(id))", "timestamp_seconds(id * 1e12)", "string(X'FF')"
    first = F.udf(lambda row: row.id, "long")(F.struct("*"))
    frames = [spark.range(2).selectExpr("id", f"{field} unread") for field in fields]
    return [attempt(each.select(first).collect) for each in frames]


@case
def apply_beside_a_null(spark):
    def later(x) -> float:
        return x + 60_000_000_000

    def negated(x) -> float:
        return -x

    def remainder(x) -> float:
        return x * 0 % -3

    def large(x) -> int:
        return None if math.isnan(x) else 2**60 + 1

    def quotient(row) -> float:
        return row.x // row.y

    def product(row) -> float:
        return row.x * -1

    def outcome(function, rows):
        frame = table(spark, "i long, x long, y long", *rows).pandas_api(index_col="i")
        by_row = function in (quotient, product)
        result = frame.apply(function, axis=1) if by_row else frame.x.apply(function)
        return attempt(lambda: result.to_numpy().tolist())

    big = 1_700_000_000_000_000_001
    seen = [
        outcome(later, [(0, big, 0), (1, None, 0)]),
        outcome(negated, [(0, 0, 0), (1, None, 0)]),
        outcome(negated, [(0, 0, 0), (1, 1, 0)]),
        outcome(remainder, [(0, 1, 0), (1, None, 0)]),
        outcome(large, [(0, 1, 0), (1, None, 0)]),
        outcome(quotient, [(0, 5, 0), (1, None, 2), (2, -4, 0)]),
        outcome(product, [(0, 0, 1), (1, 1, None)]),
    ]
    with setting(spark, "spark.sql.execution.arrow.maxRecordsPerBatch", 2):
        values = [1, None, 2, 3, None, 0, 0, 4, 0, None]
        return *seen, outcome(negated, [(i, x, 0) for i, x in enumerate(values)])


@case
def elements_of_malformed_files(spark):
    csv = put("bad.csv", "1,10,1\n2,20,x\n3,30,3\n")
    lines = put("bad.json", '{"i": 1, "a": 10, "b": 1}\n{"i": 2, "b": [], "a": 20}\n')
    schema = "i int, a int, b int"
    readings = [
        (spark.read.csv(csv, schema, mode="DROPMALFORMED"), "a"),
        (spark.read.csv(csv, schema + ", _corrupt_record string"), "_corrupt_record"),
        (spark.read.csv(csv, schema), "a"),
        (spark.read.json(lines, schema, mode="DROPMALFORMED"), "a"),
    ]
    frames = [(rows.pandas_api("i"), name) for rows, name in readings]
    return [[str(frame.loc[2, name]) for _ in range(3)] for frame, name in frames]


@case
def elements_of_the_moment(spark):
    def differ(moment):
        frame = spark.range(2).selectExpr("id", f"unix_micros({moment}) t").pandas_api("id")
        return len({frame.loc[0, "t"] for _ in range(3)})

    return [differ(each) for each in ("timestamp('now')", "to_timestamp(lower('NOW'))", "now()")]


@case
def what_a_listener_hears(spark):
    heard = []

    class Listener:
        def onSuccess(self, name, query, nanos):
            heard.append(name)

        def onFailure(self, name, query, error):
            heard.append(f"{name} failed")

        class Java:
            implements = ("org.apache.spark.sql.util.QueryExecutionListener",)

    ensure_callback_server_started(spark.sparkContext._gateway)
    session = spark.newSession()
    session.conf.set("spark.sql.ansi.enabled", True)
    session.conf.set("spark.sql.execution.arrow.pyspark.enabled", True)
    session._jsparkSession.listenerManager().register(Listener())
    for column in "id", "1 / id":
        rows = session.range(3).orderBy(F.desc("id")).selectExpr("id i", f"{column} v")
        for action in "collect", "toPandas", "count", "first", "isEmpty":
            attempt(getattr(rows, action))
        attempt(lambda rows=rows: rows.tail(1))
        attempt(lambda rows=rows: list(rows.toLocalIterator()))
    frame = session.range(3).selectExpr("id", "id v").pandas_api("id")
    values = [int(frame.at[n, "v"]) for n in range(3)], len(frame)
    spark._jsc.sc().listenerBus().waitUntilEmpty()
    session._jsparkSession.listenerManager().clear()
    return heard, values


@case
def stubs_in_a_test(spark):
    rows, seen = spark.range(3).orderBy(F.desc("id")), []
    frame = spark.range(3).selectExpr("id", "id v").pandas_api("id")
    with mock.patch.object(type(rows), "collect", return_value=[Row(id=-1)]):
        seen += rows.tail(1), list(rows.toLocalIterator())
        for n in range(3):
            attempt(lambda n=n: frame.loc[n, "v"])
    seen.append([int(frame.loc[n, "v"]) for n in range(3)])
    for name in "json.dumps", "json.loads", "base64.b64decode", "math.isfinite":
        with mock.patch(name, side_effect=AssertionError):
            seen.append(attempt(lambda: rows.where(F.col("id") > 0.5).count()))
    with mock.patch("base64.b64decode"):
        return *seen, table(spark, "a int", (1,)).collect()


@case
def values_that_cannot_be_sent(spark):
    rows = spark.range(2).orderBy("id")
    actions = [
        lambda: F.lit("\ud800") is None,
        lambda: F.col("id").isin("a", "\ud800") is None,
        lambda: F.col("id").alias("\udc00") is None,
        lambda: F.lit(2**70) is None,
        lambda: F.lit(object()) is None,
        lambda: table(spark, "a string", ("\ud800",)).collect(),
        lambda: table(spark, "a string", (sys.stdout,)).count(),
        lambda: spark.createDataFrame([("x",)], "a int", verifySchema=False).collect(),
        lambda: rows.tail("1"),
        lambda: list(rows.toLocalIterator("yes")),
        lambda: rows.selectExpr("make_interval(1)").collect(),
        lambda: rows.selectExpr("make_ym_interval(1)").tail(1),
        lambda: rows.selectExpr("timestamp_seconds(1e12)").collect(),
        lambda: rows.selectExpr("map(array(1), 1)").collect(),
        lambda: rows.selectExpr("struct(1 a, 2 a)")._collect_as_arrow(),
    ]
    return [attempt(action) for action in actions]


def a_write_at_exit(spark):
    spark.range(3).select(F.udf(hex)("id")).write.csv("late")
    return glob.glob("late/_SUCCESS")


def a_context_after_another(spark):
    return first.master, spark.sparkContext.master, spark.sparkContext.appName


def a_stopped_context(spark):
    return stopped


LAST = a_context_after_another, a_stopped_context, a_write_at_exit

if __name__ == "__main__":
    atexit.register(lambda: [say(each.__name__, lambda e=each: e(spark)) for each in LAST])
    first = SparkContext("local[1]", "first", conf=SparkConf().set("spark.log.level", "OFF"))
    old = SparkSession(first).range(2).orderBy("id")
    old.sparkSession.stop()
    stopped = [attempt(each) for each in (old.collect, old.toLocalIterator, lambda: old.tail(1))]
    builder = SparkSession.builder.config("spark.sql.shuffle.partitions", 2)
    spark = builder.config("pandas_on_Spark.compute.fail_on_ansi_mode", False).getOrCreate()
    for name, function in CASES.items():
        say(name, lambda function=function: function(spark))
    say("skiff", lambda: "skiff" in sys.modules)
