"""Changes that are written in order, all or not at all."""

from datetime import datetime
from typing import Self

from siftdb import _core
from siftdb._arguments import Data, deadline_ms
from siftdb.reader import Reader, space_of

_PUT = _core.Change.PUT


class BatchPart:
    """Adds a batch's changes to one family. Nothing can be read back before the commit."""

    def __init__(self, native: _core.Batch, space: _core.Space) -> None:
        self._native = native
        self._space = space

    def __setitem__(self, key: Data, value: Data) -> None:
        self._native.add(self._space, _PUT, key, value, None)

    def put(self, key: Data, value: Data, *, deadline: datetime | None = None) -> None:
        """`self[key] = value`. A `deadline` replaces the batch's and the family's lifetime."""
        self._native.add(self._space, _PUT, key, value, deadline_ms(deadline))

    def delete(self, key: Data) -> None:
        """The same as `del self[key]`. An absent key is no error."""
        self._native.add(self._space, _core.Change.DELETE, key, b"", None)

    __delitem__ = delete

    def delete_range(self, start: Data, stop: Data) -> None:
        """Deletes from `start` up to but not including `stop`."""
        self._native.add(self._space, _core.Change.DELETE_RANGE, start, stop, None)

    def merge(self, key: Data, operand: Data, *, deadline: datetime | None = None) -> None:
        """Changes the value by the family's `merge_operator`."""
        self._native.add(self._space, _core.Change.MERGE, key, operand, deadline_ms(deadline))


class Batch(BatchPart):
    """The end of a `with` block commits it, and an exception discards it. Without such a block,
    only `commit` writes anything. A change over a size limit fails the whole commit."""

    def __init__(self, space: _core.Space, options: _core.WriteOptions) -> None:
        super().__init__(_core.Batch(space), space)
        self._options = options

    def family(self, family: Reader) -> BatchPart:
        """The same batch, for changes to another family."""
        return BatchPart(self._native, space_of(family))

    def __len__(self) -> int:
        """The number of changes, in all families."""
        return self._native.count()

    def commit(self) -> None:
        """Writes the changes and empties the batch. If that fails, they stay in it."""
        self._native.commit(self._options)

    def clear(self) -> None:
        """Discards the changes."""
        self._native.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: type[BaseException] | None, *details: object) -> None:
        try:
            if raised is None:
                self.commit()
        finally:
            self._native.close()  # so that a later change raises, and is not lost unnoticed
