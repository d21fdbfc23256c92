"""Opening a database, and the calls that concern all of its families."""

import atexit
import os
import pathlib
from collections.abc import Mapping
from typing import Self, Unpack

from siftdb import _core
from siftdb._arguments import Data, Path, encode_name, encode_path, unsigned
from siftdb._long_calls import Progress, interruptible
from siftdb.backups import BackupInfo, to_backup_info
from siftdb.family import Family
from siftdb.feed import ChangeFeed
from siftdb.options import FamilyOptions, Options, native_options
from siftdb.stats import Stats, to_stats

atexit.register(_core.Database.close_all)


class Database(Family):
    """An open database, and the mapping of its default family. It comes from `open`."""

    def __init__(self, space: _core.Space, native: _core.Database, path: pathlib.Path) -> None:
        super().__init__(space)
        self._native = native
        self._path = path

    @property
    def path(self) -> pathlib.Path:
        """As it was given to `open`."""
        return self._path

    @property
    def closed(self) -> bool:
        """Also true in a forked child, which cannot use its parent's database."""
        return self._native.is_closed()

    def close(self) -> None:
        """Makes every write durable and releases the lock. Any thread may call it, any number of
        times. All else that came from this database then raises `ClosedError`."""
        self._native.close()

    def __enter__(self) -> Self:
        self._space.check_usable()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<siftdb.Database {str(self.path)!r}{', closed' if self.closed else ''}>"

    def family(self, name: str, *, create: bool = True, **options: Unpack[FamilyOptions]) -> Family:
        """The family of that name, which is created if it is missing, unless `create` is False.
        The options replace those that are stored."""
        given = native_options(options, FamilyOptions)
        find = self._native.open_or_create_family if create else self._native.open_family
        return Family(find(encode_name(name), given))

    def create_family(self, name: str, **options: Unpack[FamilyOptions]) -> Family:
        """A new family; `ExistsError` if the name is taken."""
        given = native_options(options, FamilyOptions)
        return Family(self._native.create_family(encode_name(name), given))

    def drop_family(self, name: str) -> None:
        """Removes the family and its data, durably."""
        self._native.drop_family(encode_name(name))

    def families(self) -> list[str]:
        """Their names, in the order of their creation."""
        return self._native.list_families()

    def sync(self) -> None:
        """Makes all earlier logged writes survive power loss."""
        self._native.sync()

    def flush(self) -> None:
        """Moves all earlier writes, of every family, into tables, durably."""
        self._interruptible(self._native.flush)

    def compact(
        self,
        start: Data | None = None,
        stop: Data | None = None,
        *,
        progress: Progress | None = None,
    ) -> None:
        """As `Family.compact`: of every family, or with a bound, of the default one."""
        if start is None and stop is None:
            self._cancellable(self._native.compact, progress)
        else:
            super().compact(start, stop, progress=progress)

    def wait_for_compactions(self) -> None:
        """Returns when no background work is due."""
        self._interruptible(self._native.wait_for_compactions)

    def checkpoint(self, path: Path) -> int:
        """Makes a database at `path` that shares this one's files by hard link, and returns the
        number of its last commit. It appears whole or not at all."""
        encoded = encode_path(path)
        return self._interruptible(lambda: self._native.checkpoint(encoded))

    def backup(self, directory: Path, *, progress: Progress | None = None) -> BackupInfo:
        """Adds a backup to `directory`, copying only the files that are not there yet."""
        encoded = encode_path(directory)
        row = self._cancellable(
            lambda control: _core.Backups.add(self._native, encoded, control), progress
        )
        return to_backup_info(row)

    @property
    def last_sequence(self) -> int:
        """The number of the last commit."""
        return self._native.last_sequence()

    @property
    def oldest_sequence(self) -> int:
        """The least `since` that `changes` takes; see `history_bytes` and `history_age`."""
        return self._native.oldest_sequence()

    def changes(self, since: int, *, follow: bool = False, sync: bool = True) -> ChangeFeed:
        """The commits after the one numbered `since`. With `follow`, a loop waits for more.

        Each is synced before it is told of. Without `sync`, a power loss may take one back.
        """
        return ChangeFeed(_core.Feed(self._native, unsigned("since", since), bool(sync)), follow)

    def refresh(self) -> None:
        """Lets a read-only database see what the writer has done since."""
        self._interruptible(self._native.refresh)

    def resume(self) -> None:
        """Accepts writes again after an I/O failure whose cause is gone."""
        self._interruptible(self._native.resume)

    def stats(self) -> Stats:
        """As `Family.stats`, summed over the families."""
        return to_stats(_core.database_stats(self._native))


def open(path: Path, **options: Unpack[Options]) -> Database:
    """Opens the database in the directory `path`, and by default creates it if it is missing.

    One process may write to it, and any number may open it with `read_only=True`. `Options` lists
    the other keywords.
    """
    encoded, given = encode_path(path), native_options(options, Options)
    native = interruptible(lambda: _core.Database.open(encoded, given))
    return Database(native.default_family(), native, pathlib.Path(os.fsdecode(encoded)))


def destroy(path: Path) -> None:
    """Removes a database's own files, and its directory if that leaves it empty."""
    encoded = encode_path(path)
    interruptible(lambda: _core.Database.destroy(encoded))


def to_prometheus(databases: Mapping[str, Database]) -> str:
    """Their stats in Prometheus's text format, each with its name as a label."""
    return _core.to_prometheus({name: db._native for name, db in databases.items()})
