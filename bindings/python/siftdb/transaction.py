"""Optimistic, serializable transactions across families."""

from __future__ import annotations

from collections.abc import MutableMapping
from typing import Any, Self

from siftdb import _core
from siftdb._arguments import Data
from siftdb.reader import Reader, space_of
from siftdb.views import OrderedMapping


class TransactionPart(OrderedMapping, MutableMapping[bytes, bytes]):
    """One family as a transaction sees it: as of its beginning, under its own writes."""

    def __init__(self, native: _core.Transaction) -> None:
        self._native = native

    def _cursor(self, keys: _core.Range, what: _core.Yield, reverse: bool) -> _core.Cursor[Any]:
        return self._native.cursor(keys, what, reverse)

    def __contains__(self, key: object) -> bool:
        return self._native.contains(key)

    def __getitem__(self, key: Data) -> bytes:
        value = self._native.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: Data, value: Data) -> None:
        self._native.put(key, value)

    def __delitem__(self, key: Data) -> None:
        if key not in self:
            raise KeyError(key)
        self.delete(key)

    def put(self, key: Data, value: Data) -> None:
        """The same as `self[key] = value`."""
        self._native.put(key, value)

    def delete(self, key: Data) -> None:
        """Like `del`, but it does not read the key, and so cannot conflict."""
        self._native.delete(key)

    def merge(self, key: Data, operand: Data) -> None:
        """Changes the value by the family's `merge_operator`, and cannot conflict."""
        self._native.merge(key, operand)

    def family(self, family: Reader) -> TransactionPart:
        """The same transaction, in another family."""
        return TransactionPart(self._native.beside(space_of(family)))


class Transaction(TransactionPart):
    """The end of a `with` block commits it, unless it has ended. An exception abandons it."""

    def __init__(self, native: _core.Transaction, options: _core.WriteOptions) -> None:
        super().__init__(native)
        self._options = options
        self._has_ended = False

    def commit(self) -> None:
        """Makes all of its writes or none, and ends it. `ConflictError` if a key or a range that it
        has read has changed since it began."""
        self._has_ended = True
        self._native.commit(self._options)

    def abort(self) -> None:
        """Ends it without writing."""
        self._has_ended = True
        self._native.abort()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: type[BaseException] | None, *details: object) -> None:
        if raised is None and not self._has_ended:
            self.commit()
        else:
            self.abort()
