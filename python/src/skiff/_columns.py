"""The columns of a `LocalFrame`. They take rows that are known to be in range."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from pyspark.sql.conversion import ArrowTableToRowsConversion, LocalDataToArrowConversion
from pyspark.sql.types import StringType, StructField, _make_type_verifier

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import NDArray


def column_of(field: StructField, values: pa.Array) -> Column:
    kind = values.type
    plain = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)
    return NumberColumn(field, values) if plain else ArrowColumn(field, values)


class NumberColumn:
    """Numbers or booleans. A memoryview reads them as Python's own, and checks what is written."""

    def __init__(self, field: StructField, values: pa.Array) -> None:
        self.field = field
        self._type = values.type
        self._boolean = pa.types.is_boolean(values.type)
        filled = values.fill_null(False if self._boolean else 0)
        self._values = filled.to_numpy(zero_copy_only=False, writable=True)
        self._nulls = values.is_null().to_numpy(zero_copy_only=False, writable=True)
        self._value_at = memoryview(self._values)
        self._null_at = memoryview(self._nulls)

    def get(self, row: int) -> Any:
        return None if self._null_at[row] else self._value_at[row]

    def set(self, row: int, value: Any) -> None:
        if value is not None:
            if self._boolean and not isinstance(value, bool | np.bool_):
                raise TypeError("expected a bool")
            self._value_at[row] = value
        self._null_at[row] = value is None

    def assign(self, values: NDArray[Any]) -> None:
        """Takes an array of the column's length. Arrow's cast refuses to lose digits."""
        if values.dtype.kind not in ("b" if self._boolean else "iuf"):
            raise TypeError(f"the array's type is {values.dtype}")
        checked = pa.array(values).cast(self._type, safe=not pa.types.is_floating(self._type))
        self.copy_from(NumberColumn(self.field, checked))

    def copy_from(self, other: NumberColumn) -> None:
        self._values[:] = other._values
        self._nulls[:] = other._nulls

    def to_numpy(self) -> NDArray[Any]:
        if self._nulls.any():
            return np.ma.MaskedArray(self._values, self._nulls)
        return self._values.view()

    def to_arrow(self) -> pa.Array:
        return pa.array(self._values.copy(), self._type, mask=self._nulls)


class ArrowColumn:
    """Any other type. Writes are kept beside the array, so other rows are never converted."""

    def __init__(self, field: StructField, values: pa.Array) -> None:
        self.field = field
        self._values = values
        self._written: dict[int, Any] = {}

    @cached_property
    def _from_arrow(self) -> Callable[[Any], Any]:
        return ArrowTableToRowsConversion._create_converter(self.field.dataType)

    @cached_property
    def _to_arrow(self) -> Callable[[Any], Any]:
        """Converts as `createDataFrame` does, except that only a str is taken for a string."""
        if isinstance(self.field.dataType, StringType):
            return _require_str
        verify = _make_type_verifier(self.field.dataType)
        convert = LocalDataToArrowConversion._create_converter(self.field.dataType)

        def checked(value: Any) -> Any:
            verify(value)
            return pa.scalar(convert(value), self._values.type).as_py()

        return checked

    def get(self, row: int) -> Any:
        written = self._written
        value = written[row] if row in written else self._values[row].as_py()
        return self._from_arrow(value)

    def set(self, row: int, value: Any) -> None:
        self._written[row] = None if value is None else self._to_arrow(value)

    def to_numpy(self) -> NDArray[Any]:
        values = self.to_arrow()
        array: NDArray[Any]
        if pa.types.is_temporal(values.type):
            array = values.to_numpy(zero_copy_only=False)
        else:
            array = np.fromiter(map(self._from_arrow, values.to_pylist()), object, len(values))
        array.flags.writeable = False
        return array

    def to_arrow(self) -> pa.Array:
        if not self._written:
            return self._values
        size = len(self._values)
        positions = np.arange(size)
        positions[list(self._written)] = np.arange(size, size + len(self._written))
        written = pa.array(list(self._written.values()), self._values.type)
        return pa.concat_arrays([self._values, written]).take(positions)


def _require_str(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError("expected a str")
    value.encode()  # A lone surrogate fails now, and not on the way back to Spark.
    return str(value)


Column = NumberColumn | ArrowColumn
