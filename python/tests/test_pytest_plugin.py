SUITE = """
import os
import pytest
from pyspark import SparkContext
from pyspark.sql import SparkSession

def test_builder():
    spark = SparkSession.builder.master("local[1]").getOrCreate()
    assert spark.createDataFrame([(1,), (2,)]).count() == 2
    spark.stop()

def test_context():
    spark = SparkSession(SparkContext("local[1]"))
    assert spark.range(3).count() == 3
    spark.conf.set("spark.skiff.local.maxBytes", "1b")
    assert len(spark.range(4).collect()) == 4

def test_whose_jvm_dies():
    SparkContext._gateway.proc.kill()
    SparkContext._gateway.proc.wait()
"""


def test_an_unedited_suite_runs_with_skiff(python, tmp_path):
    (tmp_path / "test_theirs.py").write_text(SUITE)
    output = python("-m", "pytest", "--skiff")
    assert "2 of 3 queries ran locally." in output
    assert "1  too_large: " in output


def test_without_the_flag_nothing_happens(python, tmp_path):
    test = "import sys\ndef test(): assert 'pyspark' not in sys.modules"
    (tmp_path / "test_theirs.py").write_text(test)
    assert "= skiff =" not in python("-m", "pytest")
