"""Every change that Skiff makes to PySpark's classes.

A patch is applied only if the function that it wraps uses the expected names. Each that touches
a query calls PySpark's own code for a session in which Skiff is absent or off.
"""

import functools
import inspect
import warnings
import weakref
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, cast

from pyspark import RDD, SparkContext
from pyspark.serializers import BatchedSerializer, CPickleSerializer
from pyspark.sql import SparkSession
from pyspark.sql.classic.dataframe import DataFrame
from pyspark.sql.pandas.conversion import PandasConversionMixin
from pyspark.sql.udf import UserDefinedFunction
from pyspark.sql.utils import is_remote

from skiff import _interrupts, _udf
from skiff._jvm import ENTRY_POINTS, entry_points, is_enabled
from skiff._releases import read_socket

Function = Callable[..., Any]

_configured: weakref.WeakSet[SparkContext] = weakref.WeakSet()


def apply(context: SparkContext) -> None:
    """Turns the fast paths on for the sessions of a context that has the jar."""
    _configured.add(context)
    _interrupts.forward(context._gateway)
    _patch_classes()


@functools.cache
def _patch_classes() -> None:
    wrap(SparkSession, "getActiveSession", active_session, {"_activeSession", "isDefined"})
    wrap(SparkSession, "_create_dataframe", create_data_frame, {"_createFromLocal", "toJavaArray"})
    wrap(PandasConversionMixin, "_collect_as_arrow", collect_as_arrow, {"collectAsArrowToPython"})
    wrap(DataFrame, "toLocalIterator", to_local_iterator, uses={"toPythonIterator"})
    wrap(DataFrame, "tail", tail, uses={"tailToPython"})
    wrap(UserDefinedFunction, "_create_judf", create_udf, {"_wrap_function", "evalType"})


def wrap(owner: Any, name: str, patch: Function, uses: set[str]) -> None:
    """Replaces a function by `patch`, which is given the original as its first argument."""
    member = vars(owner).get(name)
    original = getattr(member, "__func__", member)
    if not (
        inspect.isfunction(original) and uses <= set(inspect.unwrap(original).__code__.co_names)
    ):
        message = f"PySpark's {name} is not the one that Skiff knows, so it keeps its usual speed."
        warnings.warn(message, RuntimeWarning, stacklevel=1)
        return

    @functools.wraps(original)
    def patched(*args: Any, **kwargs: Any) -> Any:
        return patch(original, *args, **kwargs)

    setattr(owner, name, classmethod(patched) if isinstance(member, classmethod) else patched)


def stand_in(real: Any, **changes: Any) -> Any:
    """A copy with some attributes changed, for one call. Other threads still see the real one."""
    copy = object.__new__(type(real))
    vars(copy).update(vars(real), **changes)
    return copy


def active_session(original: Function, cls: type[SparkSession], *args: Any, **kwargs: Any) -> Any:
    """PySpark asks this for every column, with three round trips."""
    context = SparkContext._active_spark_context
    if args or kwargs or context not in _configured or is_remote() or SparkSession._should_update_active_session():
        return original(cls, *args, **kwargs)
    active = getattr(cast(Any, context)._jvm, ENTRY_POINTS).hasActiveSession()
    return SparkSession._activeSession if active else None


class RowsReady(Exception):
    """Leaves `_create_dataframe` once PySpark has checked, converted and sent the rows."""


def create_data_frame(
    original: Function, self: SparkSession, data: Any, *args: Any, **kwargs: Any
) -> Any:
    """PySpark sends local rows through a Python worker on every scan, only to batch them again."""
    if (
        isinstance(data, RDD)
        or self._sc not in _configured
        or type(self._sc._unbatched_serializer) is not CPickleSerializer
        or not is_enabled(self)
    ):
        return original(self, data, *args, **kwargs)

    def create_from_local(*args: Any, **kwargs: Any) -> None:
        raise RowsReady(*self._createFromLocal(*args, **kwargs))

    try:
        return original(stand_in(self, _createFromLocal=create_from_local), data, *args, **kwargs)
    except RowsReady as ready:
        rdd, schema = ready.args
    frame = DataFrame(
        entry_points(self).fromPickles(self._jsparkSession, rdd._jrdd, schema.json()), self
    )
    frame._schema = schema
    return frame


def collect_as_arrow(original: Function, self: DataFrame, *args: Any, **kwargs: Any) -> Any:
    """Spark makes Arrow batches in a job. Skiff serves the same stream from the driver."""
    if self._sc in _configured:
        serve = functools.partial(entry_points(self.sparkSession).collectAsArrow, self._jdf)
        self = stand_in(
            self, schema=self.schema, _jdf=SimpleNamespace(collectAsArrowToPython=serve)
        )
    return original(self, *args, **kwargs)


def to_local_iterator(original: Function, self: DataFrame, *args: Any, **kwargs: Any) -> Any:
    """Spark starts a job for each partition."""
    # Every row is here at once, whether or not partitions are to be fetched ahead.
    if self._sc in _configured and len(args) <= 1 and set(kwargs) <= {"prefetchPartitions"}:
        address = entry_points(self.sparkSession).serveRowsIfLocal(self._jdf)
        if address is not None:
            return read_socket(address, BatchedSerializer(CPickleSerializer()))
    return original(self, *args, **kwargs)


def tail(original: Function, self: DataFrame, num: Any, *args: Any, **kwargs: Any) -> Any:
    """PySpark sorts everything before it takes the last rows."""
    if not (args or kwargs) and self._sc in _configured and type(num) is int and 0 < num < 2**31:
        last = entry_points(self.sparkSession).tailIfSorted(self._jdf, num)
        if last is not None:
            return DataFrame(last, self.sparkSession).collect()
    return original(self, num, *args, **kwargs)


def create_udf(original: Function, self: UserDefinedFunction, func: Any, *args: Any, **kwargs: Any) -> Any:
    """PySpark pickles the function here, so this is when its captured values count."""
    created = original(self, func, *args, **kwargs)
    context = SparkContext._active_spark_context
    if context in _configured and (program := _udf.describe(func, self.evalType)):
        getattr(cast(Any, context)._jvm, ENTRY_POINTS).describe(created, program)
    return created
