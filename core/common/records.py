"""Frozen, checked values that can be saved as JSON and arrays."""

from collections.abc import Callable
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator


def _array_of(dtype: type) -> Callable[[Any], NDArray[Any]]:
    def check(value: Any) -> NDArray[Any]:
        array = np.asarray(value)
        if array.size and not np.can_cast(array.dtype, dtype, "same_kind"):
            raise ValueError(f"expected an array of {np.dtype(dtype)}, not of {array.dtype}")
        return array.astype(dtype, copy=False)

    return check


_UNCHANGED = PlainSerializer(lambda array: array, return_type=Any)

Floats = Annotated[NDArray[Any], PlainValidator(_array_of(np.float64)), _UNCHANGED]
Ints = Annotated[NDArray[Any], PlainValidator(_array_of(np.int64)), _UNCHANGED]
Flags = Annotated[NDArray[Any], PlainValidator(_array_of(np.bool_)), _UNCHANGED]


class Record(BaseModel):
    """`model_dump()` gives plain values and arrays; `model_validate()` checks them and gives the record back."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, protected_namespaces=())

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some fields changed."""
        return type(self)(**{name: getattr(self, name) for name in type(self).model_fields} | changes)


def require_shape(name: str, array: NDArray[Any], *shape: int | None) -> None:
    """Refuse an array of another shape. `None` stands for any length."""
    if array.ndim != len(shape) or any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True)):
        raise ValueError(f"{name} has the shape {array.shape}, not {shape}")
