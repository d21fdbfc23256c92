"""Hands many keys to `_core` a chunk at a time, which bounds memory and lets Ctrl-C through."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeGuard, cast

from siftdb import _core
from siftdb._arguments import Data

if TYPE_CHECKING:
    from numpy import bool_
    from numpy.typing import NDArray

CHUNK_KEYS = 65_536


class Array(Protocol):
    """A NumPy array. Each element, or each row if it has more dimensions, is one key."""

    @property
    def __array_interface__(self) -> dict[str, Any]: ...
    def __iter__(self) -> Iterator[Any]: ...


Many: TypeAlias = Iterable[Data] | Array
Mask: TypeAlias = "NDArray[bool_]"


def _is_array(keys: object) -> TypeGuard[NDArray[Any]]:
    # Whoever has an array has imported NumPy, so siftdb need not depend on it.
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(keys, numpy.ndarray)


def _array_chunks(array: NDArray[Any], role: str) -> Iterator[_core.Keys]:
    is_flat_bytes = array.ndim == 1 and array.dtype.kind in "iu" and array.itemsize == 1
    if array.dtype.kind not in "SViu" or array.dtype.hasobject or array.ndim == 0 or is_flat_bytes:
        raise TypeError(
            f"an array of {role}s needs bytes, such as 'S32' or 'V32', wider integers, or rows of "
            f"either; this one has dtype {array.dtype} and shape {array.shape}"
        )
    for start in range(0, len(array), CHUNK_KEYS):
        rows = array[start : start + CHUNK_KEYS]
        yield _core.Keys.of_rows(rows if rows.flags.c_contiguous else rows.copy())


def chunks(keys: Many, role: str = "key") -> Iterator[_core.Keys]:
    """`role` is what an error calls one of them."""
    if isinstance(keys, Data):
        raise TypeError(
            f"expected many {role}s but got one {type(keys).__name__}; put it in a list"
        )
    if _is_array(keys) and keys.dtype.kind not in "OTU":  # those hold objects or text
        yield from _array_chunks(keys, role)
    elif isinstance(keys, list | tuple):
        for start in range(0, len(keys), CHUNK_KEYS):
            yield _core.Keys.of_objects(tuple(keys[start : start + CHUNK_KEYS]), role)
    else:
        # A buffer is copied as it comes, since a generator may yield the same one refilled.
        rest = (key if type(key) is bytes else _core.to_bytes(key, role) for key in keys)
        while chunk := tuple(itertools.islice(rest, CHUNK_KEYS)):
            yield _core.Keys.of_objects(chunk, role)


def flags_for(keys: Many, flags: bytearray) -> list[bool] | Mask:
    """`flags` as a boolean array if `keys` is an array, and otherwise as a list."""
    if _is_array(keys):
        mask: Mask = sys.modules["numpy"].frombuffer(flags, dtype=bool)
        return mask
    return cast(list[bool], memoryview(flags).cast("?").tolist())


def ask_many(keys: Many, ask: Callable[[_core.Keys], bytes]) -> list[bool] | Mask:
    return flags_for(keys, bytearray().join(ask(chunk) for chunk in chunks(keys)))
