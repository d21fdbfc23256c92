"""One exception for each cause. An absent key is a plain `KeyError`, and a key or value of the
wrong type a `TypeError`."""


class Error(Exception):
    """The base of all that follow."""


class InvalidArgumentError(Error, ValueError):
    """A bad option, or a key, value or batch over its size limit. Nothing was changed."""


class StateError(Error):
    """No such database, family or backup; or it is read-only, dropped or ended."""


class ClosedError(StateError, ValueError):
    """The database, or this snapshot, batch, feed or table, has been closed."""


class ForkError(StateError):
    """The object belongs to the process that this one was forked from."""


class ConflictError(Error):
    """What a transaction had read has changed since. It wrote nothing, and may be run again."""


class StaleError(Error):
    """A read-only database needs a file that the writer has removed. Call `refresh`."""


class HistoryError(Error):
    """A change feed was asked for commits that are not there."""


class MergeError(Error):
    """A merge function has raised. The operands are kept."""


class CorruptionError(Error):
    """Damaged or missing data. The message names the file."""


class UnsupportedError(Error):
    """The data needs a newer siftdb. Nothing was changed."""


class ExistsError(Error, FileExistsError):
    """A database, family or file of that name is there already."""


class AccessError(Error, PermissionError):
    """No permission, or a read-only file system."""


class LockedError(Error, OSError):
    """Another writer has the database, or the directory of backups."""


class FullError(Error, OSError):
    """Out of disk space or file descriptors, or a filter has no room."""


class StorageError(Error, OSError):
    """Any other I/O failure. The message names the path and the system's error."""
