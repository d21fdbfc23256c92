"""A directory of backups, which `Database.backup` adds to."""

from dataclasses import dataclass
from datetime import datetime

from siftdb import _core
from siftdb._arguments import Path, encode_path, to_datetime, unsigned
from siftdb._long_calls import Progress, cancellable, interruptible
from siftdb.errors import Error


@dataclass(frozen=True, slots=True)
class BackupInfo:
    """One backup. They are numbered from 1."""

    id: int
    time: datetime
    sequence: int
    """Of the last commit in it."""
    files: int
    size_bytes: int
    """As restored."""
    copied_bytes: int
    """That it added to the directory."""
    damage: Error | None
    """To its list of files; only `id` is then known."""


def to_backup_info(row: "_core.BackupRow") -> BackupInfo:
    return BackupInfo(row[0], to_datetime(row[1]), *row[2:])


def _checked_id(id: int | None) -> int | None:
    return None if id is None else unsigned("id", id)


class Backups:
    """The backups in `directory`. They share the files that they have in common."""

    def __init__(self, directory: Path) -> None:
        self._native = _core.Backups.at(encode_path(directory))

    def list(self) -> list[BackupInfo]:
        """The oldest first."""
        return [to_backup_info(row) for row in self._native.infos()]

    def verify(self, id: int | None = None, *, progress: Progress | None = None) -> None:
        """Reads every file of that backup, or of all. `CorruptionError` names a damaged one."""
        which = _checked_id(id)
        cancellable(lambda control: self._native.verify(which, control), progress)

    def restore(
        self, path: Path, id: int | None = None, *, progress: Progress | None = None
    ) -> BackupInfo:
        """Makes a new database of that backup, or of the latest. It appears whole or not at all."""
        encoded, which = encode_path(path), _checked_id(id)
        row = cancellable(lambda control: self._native.restore(encoded, which, control), progress)
        return to_backup_info(row)

    def prune(self, keep: int) -> None:
        """Removes all but the last `keep`, which is at least 1."""
        count = unsigned("keep", keep)
        interruptible(lambda: self._native.prune(count))
