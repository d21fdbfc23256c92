"""Reads a folder of the JSON files that the engines' programs write."""

import json
from dataclasses import dataclass, field

OURS = "siftdb"
RIVALS = ["rocksdb", "rocksdb-tuned", "leveldb", "leveldb-tuned"]  # LMDB is only reported

ENGINE_TITLES = {
    OURS: "siftdb",
    "rocksdb": "RocksDB",
    "rocksdb-tuned": "RocksDB tuned",
    "leveldb": "LevelDB",
    "leveldb-tuned": "LevelDB tuned",
    "lmdb": "LMDB",
}
SHAPE_TITLES = {
    "numbers": "zero-padded numbers",
    "binary": "random binary",
    "prefixed": "long shared prefixes",
    "mixed": "mixed lengths",
}
SUITES = ["core", "extras", "dedup", "calls", "scale"]


@dataclass
class Group:
    """The engines' runs of the same work on the same kind of machine: only these are compared."""

    suite: str
    shape: str
    keys: int
    machine: str
    runs: dict = field(default_factory=dict)  # a JSON file's contents, by engine

    @property
    def engines(self):
        return [engine for engine in ENGINE_TITLES if engine in self.runs]

    @property
    def title(self):
        if self.suite == "dedup":
            return f"{self.keys:,} digests"
        return f"{self.keys:,} keys, {SHAPE_TITLES[self.shape]}"

    def figure(self, engine, name):
        return self.runs[engine]["figures"].get(name) if engine in self.runs else None

    def ratio(self, row):
        """siftdb against the best of RocksDB and LevelDB, or None if either was not measured."""
        engines = [engine for engine in RIVALS if engine.startswith(row.rival)]
        rivals = filter(None, (self.figure(engine, row.figure) for engine in engines))
        return row.ratio(self.figure(OURS, row.figure), min(rivals, default=None))


def load_groups(folder):
    groups = {}
    for path in sorted(folder.glob("*.json")):
        run = json.loads(path.read_text(encoding="utf-8"))
        work = (run["suite"], run["shape"], run["keys"], f"{run['cpu']}, {run['cores']} cores")
        groups.setdefault(work, Group(*work)).runs[run["engine"]] = run
    shapes = list(SHAPE_TITLES)
    return sorted(groups.values(), key=lambda g: (SUITES.index(g.suite), shapes.index(g.shape)))
