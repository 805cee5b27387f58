"""Skiff with the settings that it ships with, against a process that has never imported it."""

import json
import re
import subprocess
import sys

import pytest
import shipped_cases

NAMES = [*shipped_cases.CASES, *(each.__name__ for each in shipped_cases.LAST)]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    def run(*launcher):
        line = [sys.executable, *launcher, shipped_cases.__file__]
        folder = tmp_path_factory.mktemp("shipped")
        result = subprocess.run(line, cwd=folder, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return dict(map(json.loads, result.stdout.splitlines())), result.stderr

    return run(), run("-m", "skiff", "run")


def test_only_one_of_them_has_skiff(runs):
    (stock, _), (ours, errors) = runs
    assert (stock["skiff"], ours["skiff"]) == ("False", "True")
    assert int(re.search(r"(\d+) of \d+ queries ran locally", errors)[1]) > 40


@pytest.mark.parametrize("name", NAMES)
def test_case(runs, name):
    (stock, _), (ours, _) = runs
    assert "broken" not in stock[name]
    assert ours[name] == stock[name]
