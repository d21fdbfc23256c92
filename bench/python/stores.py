"""Each store as a set of keys, set up for speed as its own docs advise.

All give the same promise: what a call has acknowledged survives the death of the process, and
nothing is synced. Each loop is written out, so that no store pays for a wrapper around each key.
"""

import sqlite3
from pathlib import Path
from typing import Protocol

import siftdb

CACHE_BYTES = 256 << 20  # as siftdb has by default
WRITE_BUFFER_BYTES = 64 << 20  # likewise


class Store(Protocol):
    def __init__(self, path: Path) -> None: ...
    def add_each(self, keys: list[bytes]) -> list[bytes]:
        """Returns the new keys, each of which was a commit of its own."""

    def add_batch(self, keys: list[bytes]) -> list[bytes]:
        """Returns the new keys, which were one commit."""

    def find_each(self, keys: list[bytes]) -> list[bytes]:
        """Returns the keys that are present, asking for one at a time."""

    def close(self) -> None: ...


class Siftdb:
    def __init__(self, path: Path) -> None:
        self.db = siftdb.open(path)

    def add_each(self, keys: list[bytes]) -> list[bytes]:
        add = self.db.put_if_absent
        return [key for key in keys if add(key)]

    def add_batch(self, keys: list[bytes]) -> list[bytes]:
        flags = self.db.put_many_if_absent(keys)
        return [key for key, is_new in zip(keys, flags, strict=True) if is_new]

    def find_each(self, keys: list[bytes]) -> list[bytes]:
        db = self.db
        return [key for key in keys if key in db]

    def close(self) -> None:
        self.db.close()


class Plyvel:
    def __init__(self, path: Path) -> None:
        import plyvel

        self.db = plyvel.DB(
            str(path),
            create_if_missing=True,
            bloom_filter_bits=10,
            lru_cache_size=CACHE_BYTES,
            write_buffer_size=WRITE_BUFFER_BYTES,
        )

    def add_each(self, keys: list[bytes]) -> list[bytes]:
        get, put = self.db.get, self.db.put
        return [key for key in keys if get(key) is None and not put(key, b"")]

    def add_batch(self, keys: list[bytes]) -> list[bytes]:
        get = self.db.get
        new = [key for key in dict.fromkeys(keys) if get(key) is None]
        with self.db.write_batch() as batch:
            for key in new:
                batch.put(key, b"")
        return new

    def find_each(self, keys: list[bytes]) -> list[bytes]:
        get = self.db.get
        return [key for key in keys if get(key) is not None]

    def close(self) -> None:
        self.db.close()


class Rocksdict(Plyvel):
    """Its `get`, `put` and `close` are as plyvel's."""

    def __init__(self, path: Path) -> None:
        import rocksdict

        tables = rocksdict.BlockBasedOptions()
        tables.set_bloom_filter(10, False)
        tables.set_block_cache(rocksdict.Cache(CACHE_BYTES))
        options = rocksdict.Options(raw_mode=True)
        options.create_if_missing(True)
        options.set_write_buffer_size(WRITE_BUFFER_BYTES)
        options.set_block_based_table_factory(tables)
        self.db = rocksdict.Rdict(str(path), options)
        self.batch_class = rocksdict.WriteBatch

    def add_batch(self, keys: list[bytes]) -> list[bytes]:
        distinct = list(dict.fromkeys(keys))
        new = [
            key for key, value in zip(distinct, self.db.get(distinct), strict=True) if value is None
        ]
        batch = self.batch_class(raw_mode=True)
        for key in new:
            batch.put(key, b"")
        self.db.write(batch)
        return new


class Lmdb:
    def __init__(self, path: Path) -> None:
        import lmdb

        self.env = lmdb.open(
            str(path), map_size=16 << 30, writemap=True, sync=False, metasync=False
        )

    def add_each(self, keys: list[bytes]) -> list[bytes]:
        begin, new = self.env.begin, []
        for key in keys:
            with begin(write=True) as transaction:
                if transaction.put(key, b"", overwrite=False):
                    new.append(key)
        return new

    def add_batch(self, keys: list[bytes]) -> list[bytes]:
        with self.env.begin(write=True) as transaction:
            put = transaction.put
            return [key for key in keys if put(key, b"", overwrite=False)]

    def find_each(self, keys: list[bytes]) -> list[bytes]:
        with self.env.begin(buffers=True) as transaction:
            get = transaction.get
            return [key for key in keys if get(key) is not None]

    def close(self) -> None:
        self.env.close()


class Sqlite:
    INSERT = "INSERT OR IGNORE INTO seen VALUES (?)"

    def __init__(self, path: Path) -> None:
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.executescript(f"""
            PRAGMA locking_mode = EXCLUSIVE;
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = OFF;
            PRAGMA cache_size = -{CACHE_BYTES >> 10};
            CREATE TABLE IF NOT EXISTS seen (key BLOB PRIMARY KEY) WITHOUT ROWID;
        """)

    def add_each(self, keys: list[bytes]) -> list[bytes]:
        execute, insert = self.db.cursor().execute, self.INSERT
        return [key for key in keys if execute(insert, (key,)).rowcount]

    def add_batch(self, keys: list[bytes]) -> list[bytes]:
        with self.db:
            self.db.execute("BEGIN")
            return self.add_each(keys)

    def find_each(self, keys: list[bytes]) -> list[bytes]:
        execute, select = self.db.cursor().execute, "SELECT 1 FROM seen WHERE key = ?"
        with self.db:
            execute("BEGIN")
            return [key for key in keys if execute(select, (key,)).fetchone()]

    def close(self) -> None:
        self.db.close()


# By the module that each needs.
STORES: dict[str, type[Store]] = {
    "siftdb": Siftdb,
    "plyvel": Plyvel,
    "rocksdict": Rocksdict,
    "lmdb": Lmdb,
    "sqlite3": Sqlite,
}
