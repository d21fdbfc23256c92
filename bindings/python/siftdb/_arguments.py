"""Python's own types, to and from the plain ones that `_core` has."""

import operator
import os
from datetime import UTC, datetime, timedelta
from typing import TypeAlias

from siftdb.errors import InvalidArgumentError

Data: TypeAlias = bytes | str | bytearray | memoryview
"""A key or a value. A `str` is taken as UTF-8."""

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_FOREVER_MS = 2**63 - 1


def encode_path(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise InvalidArgumentError(f"the path {path!r} has a zero byte in it")
    return encoded


def encode_name(name: str) -> bytes:
    if not isinstance(name, str):
        raise TypeError(f"a family's name must be a str, not {type(name).__name__}")
    return name.encode(errors="surrogateescape")


def unsigned(name: str, number: int) -> int:
    try:
        whole = operator.index(number)
    except TypeError:
        raise TypeError(f"{name} must be an int, not {type(number).__name__}") from None
    if not 0 <= whole < 2**64:
        raise InvalidArgumentError(f"{name} must be from 0 to 2**64 - 1, not {whole}")
    return whole


def duration_ms(name: str, duration: object) -> int:
    """Rounds up, so that nothing expires early."""
    if not isinstance(duration, timedelta):
        raise TypeError(f"{name} must be a timedelta, not {type(duration).__name__}")
    if duration == timedelta.max:
        return _FOREVER_MS
    whole, rest = divmod(duration, _MILLISECOND)
    return whole + bool(rest)


def deadline_ms(deadline: datetime | None) -> int | None:
    if deadline is None:
        return None
    if not isinstance(deadline, datetime):
        raise TypeError(f"deadline must be a datetime, not {type(deadline).__name__}")
    if deadline.utcoffset() is None:
        raise InvalidArgumentError("deadline needs a time zone, as from datetime.now(UTC)")
    return duration_ms("deadline", deadline - _EPOCH)


def to_datetime(epoch_ms: int) -> datetime:
    """A time past the year 9999 becomes the last that Python has."""
    try:
        return _EPOCH + epoch_ms * _MILLISECOND
    except OverflowError:
        return datetime.max.replace(tzinfo=UTC) if epoch_ms > 0 else _EPOCH
