"""Runs a pytest suite with Skiff in every session, and reports where its queries ran."""

from typing import Any

import pytest

from skiff._contexts import EveryContext


class Trial:
    def __init__(self, keep_warm: bool) -> None:
        self._contexts = EveryContext(keep_warm)

    def close(self) -> None:
        self._contexts.close()

    def pytest_runtest_logfinish(self) -> None:
        self._contexts.count_queries()

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        contexts = self._contexts
        contexts.count_queries()
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput["skiff"] = (contexts.local, dict(contexts.reasons))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Adds the counts of a worker of pytest-xdist."""
        local, reasons = getattr(node, "workeroutput", {}).get("skiff", (0, {}))
        self._contexts.local += local
        self._contexts.reasons.update(reasons)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.section("skiff")
        for line in self._contexts.summary():
            terminalreporter.line(line)
