"""Adds Skiff to the interpreter that `skiff run` starts, once the program imports PySpark.

It stands alone in a folder at the front of `PYTHONPATH`, and first takes that folder out again.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType


class AfterPySpark:
    """An import hook. The program may choose its PySpark, or set variables for it, beforehand."""

    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if name != "pyspark":
            return None
        others = (each.find_spec(name, path, target) for each in sys.meta_path if each is not self)
        spec = next(filter(None, others), None)
        if spec is not None and spec.loader is not None:
            loader = spec.loader

            def exec_module(module: "ModuleType") -> None:
                del loader.exec_module
                loader.exec_module(module)
                if module.__name__ == name:
                    self._add_skiff()

            loader.exec_module = exec_module  # type: ignore[method-assign]
        return spec

    def _add_skiff(self) -> None:
        sys.meta_path.remove(self)
        from skiff._contexts import EveryContext

        EveryContext().report_at_the_end()


def start() -> None:
    folder, separator, rest = os.environ["PYTHONPATH"].partition(os.pathsep)
    if separator:
        os.environ["PYTHONPATH"] = "" if rest == folder else rest
    else:
        del os.environ["PYTHONPATH"]
    sys.path.remove(folder)
    sys.meta_path.insert(0, AfterPySpark())
    # Python runs the module that this one has hidden, and is silent if there is none.
    del sys.modules[__name__]
    __import__(__name__)


start()
