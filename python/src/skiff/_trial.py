"""Runs a pytest suite with Skiff in every session, and counts where its queries ran."""

import functools
import inspect
import json
from collections import Counter
from collections.abc import Callable
from typing import Any

import pytest
from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext

from skiff._jvm import ENTRY_POINTS
from skiff._setup import prepare_jvm, speed_up, version_problem

REASONS_SHOWN = 5


class Trial:
    def __init__(self) -> None:
        self._problem = version_problem()
        self._take_counts: Callable[[], str] | None = None
        self._local = 0
        self._reasons: Counter[str] = Counter()
        self._patches = pytest.MonkeyPatch()
        if self._problem is None:
            self._add_to_contexts()

    def close(self) -> None:
        self._patches.undo()

    def _add_to_contexts(self) -> None:
        """Suites make their context in many ways, and all of them end in its constructor."""
        start_context = SparkContext.__init__

        def start(*args: Any, **kwargs: Any) -> None:
            call = inspect.signature(start_context).bind(*args, **kwargs)
            given = call.arguments
            if given.get("gateway") or given.get("jsc") or SparkContext._active_spark_context:
                return start_context(*args, **kwargs)
            options = dict(given["conf"].getAll()) if given.get("conf") else {}
            if given.get("master"):
                options["spark.master"] = given["master"]
            options |= prepare_jvm(options)
            given["conf"] = SparkConf().setAll(list(options.items()))
            start_context(*call.args, **call.kwargs)
            speed_up(given["self"])
            self._count_queries()  # Those of the context before.
            entry_points = getattr(given["self"]._jvm, ENTRY_POINTS)
            tally = entry_points.tally(given["self"]._jsc)
            self._take_counts = functools.partial(entry_points.take, tally)

        self._patches.setattr(SparkContext, "__init__", start)

    def _count_queries(self) -> None:
        if self._take_counts is None:
            return
        try:
            counts = json.loads(self._take_counts())
        except (Py4JError, ConnectionError):  # The JVM has died, which the suite itself reports.
            self._take_counts = None
        else:
            self._local += counts["local"]
            self._reasons.update(counts["reasons"])

    def pytest_runtest_logfinish(self) -> None:
        self._count_queries()

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._count_queries()
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput["skiff"] = (self._local, dict(self._reasons))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Adds the counts of a worker of pytest-xdist."""
        local, reasons = getattr(node, "workeroutput", {}).get("skiff", (0, {}))
        self._local += local
        self._reasons.update(reasons)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.section("skiff")
        for line in self._summary():
            terminalreporter.line(line)

    def _summary(self) -> list[str]:
        total = self._local + self._reasons.total()
        if total == 0:
            return [self._problem or "No query ran in a session with Skiff."]
        lines = [f"{self._local} of {total} queries ran locally."]
        # A reason is "code: sentence". The commonest sentence stands for its code.
        counts: Counter[str] = Counter()
        examples: dict[str, str] = {}
        for reason, count in self._reasons.most_common():
            code = reason.partition(":")[0]
            counts[code] += count
            examples.setdefault(code, reason)
        if counts:
            lines.append("The commonest reasons for the rest:")
        lines += [f"{n:>6}  {examples[code]}" for code, n in counts.most_common(REASONS_SHOWN)]
        return lines
