"""Spark's UI, in a process that has one, read by a real browser."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import urllib.request

import pytest

APPLICATION = """
import sys, skiff
from pyspark.sql import SparkSession
settings = {"spark.ui.enabled": True, "spark.ui.port": 0}
settings["spark.sql.redaction.string.regex"] = "s3cr3t"
spark = skiff.configure(SparkSession.builder.master("local[2]").config(map=settings)).getOrCreate()
spark.range(9).selectExpr("id AS `<i>name`").write.parquet("s3cr3t")
for _ in range(3):
    spark.read.parquet("s3cr3t").where("`<i>name` > 2").groupBy().sum().collect()
texts = "'<script>document.title = 1</script>', 's3cr3t'"
spark.sql(f"SELECT {texts}, rand(1) FROM range(9) GROUP BY id").collect()
spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
print(spark.sparkContext.uiWebUrl.rpartition(":")[2], spark.sparkContext.applicationId, flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module")
def application(tmp_path_factory):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    folder = tmp_path_factory.mktemp("ui")
    (folder / "theirs.py").write_text(APPLICATION)
    with subprocess.Popen([sys.executable, "theirs.py"], cwd=folder, **pipes) as process:
        port, name = process.stdout.readline().split()
        yield f"http://127.0.0.1:{port}", name


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_tab_shows_routes_reasons_and_memory_with_users_text_as_text(application, tmp_path):
    quiet = "background-networking component-update sync gpu quic"
    flags = ["--headless", "--no-first-run", *(f"--disable-{each}" for each in quiet.split())]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    page = subprocess.check_output(
        [
            "chromium",
            *flags,
            f"--user-data-dir={tmp_path}",
            "--dump-dom",
            f"{application[0]}/skiff/",
        ],
        text=True,
        stderr=subprocess.DEVNULL,
    )
    assert re.search(r"<title>.* - Skiff</title>", page)
    assert re.search(r"4 local.*1 spark.*0 fallback", page)
    assert "&lt;script&gt;document.title" in page
    assert "partition_dependent: rand()" in page
    assert re.search(r"theirs.py:\d+", page)
    assert re.search(r"of a budget of [\d.]+ MiB", page)
    assert "<i>" not in page
    assert "s3cr3t" not in page


def test_the_sql_tab_has_the_engines_operators_and_their_rows(application):
    address, name = application

    def filters():
        with urllib.request.urlopen(f"{address}/api/v1/applications/{name}/sql") as answer:
            nodes = [node for query in json.load(answer) for node in query["nodes"]]
        return [
            node["metrics"] for node in nodes if node["nodeName"] == "Filter" and node["metrics"]
        ]

    # The tab adds its figures up on a thread of its own.
    deadline = time.monotonic() + 30
    while len(filters()) < 3 and time.monotonic() < deadline:
        time.sleep(0.1)
    rows = {"name": "number of output rows", "value": "6"}
    assert [rows in metrics for metrics in filters()] == [True] * 3
