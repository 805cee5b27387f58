import pyspark.pandas as ps
import pytest

pytestmark = pytest.mark.filterwarnings(
    "ignore::pyspark.pandas.utils.PandasAPIOnSparkAdviceWarning"
)

STEPS = {
    "head": lambda frame: frame.head(3),
    "filter": lambda frame: frame[frame.n > 4],
    "groupby": lambda frame: frame.groupby("k").n.sum().sort_index(),
    "rolling": lambda frame: frame.n.rolling(2).sum(),
    "apply": lambda frame: frame.n.apply(lambda n: n * 2),
    "concat": lambda frame: ps.concat([frame, frame.tail(2)], ignore_index=True),
    "sort": lambda frame: frame.sort_values("n", ascending=False).reset_index(drop=True),
}


@pytest.fixture
def read(spark, tmp_path):
    for part in range(3):
        rows = "".join(f"{'ab'[n % 2]},{part * 10 + n}\n" for n in range(part + 2))
        (tmp_path / f"{part}.csv").write_text("k,n\n" + rows)
    return lambda: ps.read_csv(str(tmp_path))


@pytest.mark.parametrize("step", STEPS)
def test_default_index(parity, read, step):
    parity.runs_locally(lambda: STEPS[step](read()).to_pandas())


def test_element_reads_and_writes(parity, read):
    def loop():
        frame = read()
        frame["twice"] = 0
        for i in range(3):
            frame.loc[i, "twice"] = int(frame.loc[i, "n"] + frame.at[i, "n"])
        return frame.to_pandas()

    parity.runs_locally(loop)


@pytest.mark.parametrize("index", ["sequence", "distributed"])
def test_other_indexes(parity, read, index):
    with ps.option_context("compute.default_index_type", index):
        parity.runs_locally(lambda: read().to_pandas())
