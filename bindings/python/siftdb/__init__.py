"""An embedded, ordered key-value store that answers misses from its filters.

>>> with siftdb.open("seen") as db:
...     db.put_if_absent(b"https://example.org/")
True
"""

from siftdb._core import VERSION, MemoryBudget, MergeOperator
from siftdb.backups import BackupInfo, Backups
from siftdb.batch import Batch, BatchPart
from siftdb.database import Database, destroy, open, to_prometheus
from siftdb.errors import (
    AccessError,
    ClosedError,
    ConflictError,
    CorruptionError,
    Error,
    ExistsError,
    ForkError,
    FullError,
    HistoryError,
    InvalidArgumentError,
    LockedError,
    MergeError,
    StaleError,
    StateError,
    StorageError,
    UnsupportedError,
)
from siftdb.family import Family, RangeSize
from siftdb.feed import ChangeFeed, FeedEvent, Mutation
from siftdb.filters import (
    BloomFilter,
    CountingBloomFilter,
    CuckooFilter,
    Filter,
    RibbonFilter,
    ScalableBloomFilter,
)
from siftdb.key_space import KeySpace
from siftdb.options import FOREVER, FamilyOptions, FilterOptions, Options, WriteOptions
from siftdb.reader import Snapshot
from siftdb.stats import LevelStats, Stats
from siftdb.tables import TableReader, TableWriter
from siftdb.transaction import Transaction, TransactionPart

__version__ = VERSION

__all__ = [
    "FOREVER",
    "AccessError",
    "BackupInfo",
    "Backups",
    "Batch",
    "BatchPart",
    "BloomFilter",
    "ChangeFeed",
    "ClosedError",
    "ConflictError",
    "CorruptionError",
    "CountingBloomFilter",
    "CuckooFilter",
    "Database",
    "Error",
    "ExistsError",
    "Family",
    "FamilyOptions",
    "FeedEvent",
    "Filter",
    "FilterOptions",
    "ForkError",
    "FullError",
    "HistoryError",
    "InvalidArgumentError",
    "KeySpace",
    "LevelStats",
    "LockedError",
    "MemoryBudget",
    "MergeError",
    "MergeOperator",
    "Mutation",
    "Options",
    "RangeSize",
    "RibbonFilter",
    "ScalableBloomFilter",
    "Snapshot",
    "StaleError",
    "StateError",
    "Stats",
    "StorageError",
    "TableReader",
    "TableWriter",
    "Transaction",
    "TransactionPart",
    "UnsupportedError",
    "WriteOptions",
    "destroy",
    "open",
    "to_prometheus",
]
