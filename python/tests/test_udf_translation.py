import math
import re
from types import FunctionType

import pandas as pd
import pyspark.pandas as ps
import pytest
from pyspark.errors import PythonException
from pyspark.sql import functions as F

import skiff
from skiff._releases import RELEASE

pytestmark = pytest.mark.filterwarnings(
    "ignore::pyspark.pandas.utils.PandasAPIOnSparkAdviceWarning"
)

ROWS = [
    (1, 2.5, "a"),
    (None, None, None),
    (2**62, -0.0, "É "),
    (0, math.nan, ""),
    (-3, 1e300, "b,c"),
]
LIMIT = 3


def reads_a_module_variable(n):
    return n < LIMIT


@pytest.fixture
def table(spark):
    return lambda: spark.createDataFrame(ROWS, "n long, x double, s string")


@pytest.fixture
def translated(parity):
    """Requires a query's UDFs to be translated, and to give Spark's rows in each engine."""

    def check(query):
        notes = re.findall(r"^udf .*", parity.explained(query()), re.MULTILINE)
        assert notes
        assert all(note.endswith(": translated") for note in notes), notes
        rows = parity.runs_locally(lambda: (query().schema, query().collect()))
        with (
            parity.on_spark(),
            parity.setting("spark.sql.codegen.fallback", False),
        ):
            assert repr((query().schema, query().collect())) == repr(rows)

    return check


def test_results_of_other_types_than_the_declared_one(table, translated):
    def anything(n, x, s):
        return None if n is None else n * n if n > 1 else x if n == 1 else s if n == 0 else True

    declared = ["string", "tinyint", "int", "long", "float", "double", "boolean"]
    udfs = [F.udf(anything, each, useArrow=False) for each in declared]
    translated(lambda: table().select(*(udf("n", "x", "s") for udf in udfs)))


@pytest.mark.skipif(RELEASE < (4, 1), reason="its Arrow UDFs pass their values through pandas")
def test_arrow_conversions(table, translated):
    functions = {
        "string": lambda n, x: n and n > 1,
        "double": lambda n, x: x or 1,
        "int": lambda n, x: n and n % 7,
    }
    udfs = [F.udf(function, kind, useArrow=True) for kind, function in functions.items()]
    translated(lambda: table().select(*(udf("n", "x") for udf in udfs)))


def test_nested_calls_keywords_and_sql(spark, table, translated):
    def scaled(value, by=2):
        return value and value * by

    spark.udf.register("scaled", scaled, "int")
    words = F.udf(lambda s: s.split(",") if s else None, "array<string>")
    # Spark passes the inner result on without making it an int.
    by = "by => 3" if RELEASE >= (4, 0) else "3"
    sql = ["scaled(scaled(x))", f"scaled(scaled(n), {by})", "scaled(scaled(n))"]
    translated(lambda: table().select(*map(F.expr, sql), words("s")))


def test_a_function_of_a_row_reads_only_its_fields(spark, table, translated, parity, tmp_path):
    table().write.parquet(str(tmp_path / "rows"))
    label = F.udf(lambda row: "none" if row.n is None else row["n"] * 4, useArrow=False)

    rows = spark.read.parquet(str(tmp_path / "rows"))

    def query():
        return rows.select(label(F.struct("*")))

    translated(query)
    with parity.setting("spark.skiff.local.enabled", False):
        assert "ReadSchema: struct<n:bigint>\n" in parity.explained(query())


def test_python_gets_the_fields_that_only_it_reads(table, translated):
    power = F.udf(lambda row: row.s if row.n and isinstance(2 ** min(row.n, 9), float) else "")
    translated(lambda: table().select(power(F.struct("*"))))


def test_long_displays_long_chains_and_try_cast(table, translated):
    names = {"__name__": "__main__"}
    display = ", ".join(f"{n}: 'v{n}'" for n in range(-3, 40))
    chain = "el".join(f"if (n == {i} or s == 'a{i}') and x > {i}:\n  r = {i}\n " for i in range(20))
    exec(f"def f(n, x, s):\n r = {{{display}}}.get(n)\n {chain}return r", names)
    translated(lambda: table().select(F.udf(names["f"])(F.expr("try_cast(n AS int)"), "x", "s")))


@pytest.mark.parametrize("generated", [True, False])
def test_rows_keep_their_order_around_those_that_fail_the_guard(spark, parity, generated):
    shout = F.udf(lambda n, s: s.upper() + str(n))
    text = F.expr("if(id % 997 = 5, 'é', 'a')")
    with (
        parity.on_spark(),
        parity.setting("spark.sql.codegen.wholeStage", generated),
    ):
        shouted = spark.range(0, 30_000, 1, 1).select(shout("id", text).alias("s"))
        expected = [("É" if n % 997 == 5 else "A") + str(n) for n in range(30_000)]
        assert shouted.agg(F.collect_list("s")).first()[0] == expected
        assert [row.s for row in shouted.where("s > 'B'").take(9)] == expected[5::997][:9]


@pytest.mark.parametrize("generated", [True, False])
@pytest.mark.parametrize("share", [1, 5])
def test_more_rows_than_the_guard_may_hold(spark, parity, generated, share):
    shout = F.udf(lambda s: s[:7].upper(), useArrow=False)
    text = F.expr(f"concat(id, if(id % {share} = 0, 'é', 'a'), repeat('-', 2000))")
    with parity.on_spark(), parity.setting("spark.sql.codegen.wholeStage", generated):
        rows = spark.range(10_000, 30_000, 1, 1).select("id", shout(text)).collect()
    assert rows == [(n, f"{n}{'A' if n % share else 'É'}-") for n in range(10_000, 30_000)]


@pytest.mark.parametrize("generated", [True, False])
def test_repeated_inputs_that_fail_the_guard(spark, parity, generated):
    def shout(s, n):
        return s.upper() + str(n) if n else None

    # They repeat, then some pass or are new, and then all are new.
    number = F.expr("if(id < 3000 OR id < 12000 AND id % 3 > 0, id % 50, id)")
    text = F.expr("concat(if(id > 3000 AND id % 7 = 0, 'a', 'é'), repeat('-', 1000))")

    def results():
        shouted = F.udf(shout, useArrow=False)(text, number)
        return spark.range(0, 30_000, 1, 1).select("id", F.md5(shouted)).collect()

    with parity.on_spark(), parity.setting("spark.sql.codegen.wholeStage", generated):
        parity.same(results)
    assert "TranslatePythonUdfs" in skiff.history(spark).collect()[-1].rewrites


def test_spark_runs_a_query_in_which_most_rows_fail_the_guard(spark, parity):
    huge = F.udf(lambda n: (n + 4) * 2**61 % 7 or None, "int", useArrow=False)
    rows = spark.range(0, 20_000, 1, 1).select(huge("id")).collect()
    assert rows == [(huge.func(n),) for n in range(20_000)]
    assert parity.last_route() == "fallback"


def test_captured_values_are_those_that_were_pickled(spark, translated):
    rates = {1: 10}
    rate = F.udf(lambda n: rates.get(n, -1), "int")
    frame = spark.range(3).select(rate("id"))
    rates[2] = 20
    translated(lambda: frame.select("*"))
    assert [row[0] for row in frame.collect()] == [-1, 10, -1]


def test_no_worker_starts_unless_a_row_fails_the_guard(spark, parity, monkeypatch):
    monkeypatch.setattr(spark.sparkContext, "pythonExec", "/no/such/python")
    halves = spark.range(3).select(F.udf(lambda n: n / 2, "double")("id"))
    assert [row[0] for row in halves.collect()] == [0, 0.5, 1]
    assert parity.last_route() == "local"


def test_an_error_is_raised_even_in_an_untaken_branch(spark, parity):
    inverse = F.udf(lambda n: 1 / n, "double")
    errors = parity.fails(
        lambda: spark.range(0, 3, 1, 1).select(F.when(F.col("id") > 0, inverse("id"))).collect(),
        PythonException,
    )
    assert str(errors[0]) == str(errors[1])
    assert parity.last_route() == "fallback"


def test_an_error_far_beyond_a_limit_is_not(spark, parity):
    odd = F.udf(lambda n: n * 2**61 // (n - 5000) != 1, "boolean", useArrow=False)
    with parity.on_spark():
        first = (
            spark.range(0, 6000, 1, 1)
            .where("id IN (3, 5000) OR id % 2 = 0")
            .where(odd(F.col("id") * F.expr("int(id IN (3, 5000))")))
        )
        assert [row.id for row in first.take(4)] == [0, 2, 3, 4]


class Settings(dict):
    __getattr__ = dict.get


SETTINGS = Settings(step=1)


def with_loop(n):
    for _ in range(2):
        n += 1
    return n


def with_try(n):
    try:
        return 1 // n
    except ZeroDivisionError:
        return 0


def by_value(function):
    return FunctionType(function.__code__, {})


@pytest.mark.parametrize(
    ("function", "construct"),
    [
        (by_value(with_loop), "a loop"),
        (by_value(with_try), "try or with"),
        (lambda n: print(n), "a call of print"),
        (lambda n: re.Match is None, "an attribute whose value is unknown"),
        (lambda n: n + SETTINGS.step, "a value of type Settings"),
        (lambda n: n in [int("x")], "a function that fails on every row"),
        (lambda n: math.sin(n), "a call of math.sin"),
        (lambda n: ROWS.append(n), "the method append"),
        (reads_a_module_variable, f"the module {__name__}, which workers import"),
    ],
)
def test_explain_names_what_stopped_a_translation(spark, parity, function, construct):
    explained = parity.explained(spark.range(1).select(F.udf(function)("id")))
    assert f"not translated, because of {construct}\n" in explained


def test_nondeterministic_udfs_and_the_switch(spark, parity):
    def plan(udf):
        return parity.explained(spark.range(1).select(udf("id")))

    assert "because of a nondeterministic" in plan(F.udf(lambda n: n).asNondeterministic())
    with parity.setting("spark.skiff.udf.enabled", False):
        assert "EvalPython" in plan(F.udf(lambda n: n))


@pytest.mark.skipif(RELEASE < (4, 3), reason="it has no transpiler")
def test_beside_sparks_own_transpiler(parity, table):
    def query():
        udfs = [
            F.udf(lambda n: n + 1 if n is not None else None, "long")("n"),
            F.udf(lambda s: s and s.upper(), "string")("s"),
        ]
        return table().select(*udfs).collect()

    with parity.setting("spark.sql.experimental.optimizer.transpilePyUDFs", True):
        parity.runs_locally(query)


APPLIES = {
    "series": lambda frame: frame.x.apply(lambda x, by: x * by if x > 0 else None, args=(2,)),
    "nulls": lambda frame: frame.n.apply(lambda n: n // 2),
    "upcast": lambda frame: frame[["n", "x"]].apply(lambda row: row.n / row["x"], axis=1),
    "objects": lambda frame: frame.apply(lambda row: row.s.upper() if row.x > 0 else None, axis=1),
}


@pytest.mark.parametrize("apply", APPLIES)
def test_pandas_apply(spark, parity, apply):
    rows = [
        (1, 2.5, "a"),
        (7, -1.0, "b"),
        (4, 3.0, "c"),
        (None, 0.0, "d"),
        (3, 0.0, None),
        (5, 1.0, "f"),
        (9, None, "e"),
    ]

    def run() -> pd.Series:
        with ps.option_context("compute.shortcut_limit", 2):
            frame = spark.createDataFrame(rows, "n long, x double, s string").pandas_api()
            return APPLIES[apply](frame).to_pandas()

    parity.runs_locally(run)
    assert "TranslatePythonUdfs" in skiff.history(spark).collect()[-1].rewrites
