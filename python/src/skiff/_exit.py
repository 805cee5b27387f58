"""Runs Skiff's clean-up after all of the program's `atexit` handlers, which may still use Spark.

Handlers that were registered earlier run later, so no handler can be sure to be the last. But
Python lets go of their arguments only when it has called them all.
"""

import atexit
from collections.abc import Callable
from os import getpid

_steps: list[tuple[int, Callable[[], object]]] = []


class _Trigger:
    def __del__(self) -> None:
        while _steps:
            owner, step = _steps.pop()
            # A forked child leaves its parent's steps alone.
            if owner == getpid():
                step()


def at_the_end(step: Callable[[], object]) -> None:
    """Of several steps, the one that was added last runs first."""
    if not _steps:
        atexit.register(id, _Trigger())
    _steps.append((getpid(), step))
