import numpy as np
import pandas as pd
import pyspark.pandas as ps
import pytest
from pyspark.errors import IllegalArgumentException

import skiff

NAMES = list("abcde")


@pytest.fixture(scope="module")
def prices():
    random = np.random.default_rng(1)
    values = 100 + random.normal(size=(60, len(NAMES))).cumsum(axis=0)
    values[random.random(values.shape) < 0.1] = np.nan
    values[20, 1] = np.inf
    return pd.DataFrame(values, columns=NAMES).rename_axis("day")


@pytest.fixture(scope="module")
def df(spark, prices):
    return spark.createDataFrame(prices.reset_index().sample(frac=1, random_state=1))


@pytest.mark.parametrize("statistic", ["corr", "cov"])
@pytest.mark.parametrize("min_periods", [None, 4])
def test_matches_pandas(parity, prices, df, statistic, min_periods):
    expected = getattr(prices.rolling(8, min_periods), statistic)().to_numpy().reshape(60, 5, 5)
    result = getattr(skiff, f"rolling_{statistic}")(df, "day", 8, min_periods)
    rows, jobs = parity.jobs_started_by(result.collect)
    assert (result.columns, len(rows), jobs) == (["day", "left", "right", statistic], 600, 0)
    np.testing.assert_allclose(
        np.array([row[statistic] for row in rows], float),
        [expected[day, NAMES.index(left), NAMES.index(right)] for day, left, right, _ in rows],
        rtol=0,
        atol=1e-9,
    )

    matrices = getattr(skiff.frame(df), f"rolling_{statistic}")("day", 8, min_periods)
    days, values = zip(*matrices, strict=True)
    assert (matrices.columns, list(days)) == (NAMES, list(range(60)))
    np.testing.assert_allclose(np.stack(values), expected, rtol=0, atol=1e-9)


def test_matrices_are_a_snapshot_that_can_be_left_and_read_again(df):
    frame = skiff.frame(df)
    frame["b"] = -frame["a"]
    matrices = frame.rolling_corr("day", 60, 2)
    frame["b"] = frame["a"]
    assert next(iter(matrices))[0] == 0
    assert list(matrices)[-1][1][0, 1] == pytest.approx(-1)


def test_bad_arguments(df):
    with pytest.raises(IllegalArgumentException, match="window must be at least 1"):
        skiff.rolling_corr(df, "day", 0)
    with pytest.raises(IllegalArgumentException, match="minPeriods"):
        skiff.frame(df).rolling_corr("day", 3, 4)
    with pytest.raises(TypeError, match="integer"):
        skiff.rolling_corr(df, "day", "30D")


@pytest.mark.filterwarnings("ignore::pyspark.pandas.utils.PandasAPIOnSparkAdviceWarning")
def test_pandas_api_slides(spark, parity, prices):
    parity.runs_locally(lambda: ps.from_pandas(prices).a.rolling(20).std().to_numpy().tolist())
    assert "SlideWindowAggregates" in skiff.history(spark).tail(1)[0].rewrites


@pytest.mark.parametrize(
    ("call", "expected"),
    [("sum(id)", [44_999_850_000] * 2), ("max(t)", ["9999999" * 570, "9999998" * 570])],
    ids=["sum", "max"],
)
def test_a_frame_to_the_end_of_a_partition_that_outgrows_the_heap(spark, call, expected):
    """The rows have 1.2 GB. `max` would keep them all, since each is the largest from there on."""
    rows = spark.range(0, 300_000, 1, 1).selectExpr("id", "repeat(string(9999999 - id), 570) t")
    frame = "ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING"
    assert [row.s for row in rows.selectExpr("t", f"{call} OVER ({frame}) s").take(2)] == expected
    assert skiff.history(spark).collect()[-1].rewrites == ["SlideWindowAggregates"]
