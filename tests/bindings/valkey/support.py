"""What the tests share."""

import hashlib
import runpy
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from local_servers import HOST, wait_until

ROOT = Path(__file__).parents[3]
# Loaded alone, which also shows that it needs nothing else of its package.
_module = runpy.run_path(str(ROOT / "bindings/python/siftdb/cluster.py"))
ClusterSet, UnconfirmedError = _module["ClusterSet"], _module["UnconfirmedError"]
OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def members(start, stop):
    """Members of 32 bytes that do not compress."""
    return [hashlib.sha256(b"%d" % i).digest() for i in range(start, stop)]


def fill(server, key, count, start=0):
    added = members(start, start + count)
    for i in range(0, count, 5000):
        server("SIFT.ADD", key, *added[i : i + 5000])
    return dict.fromkeys(added, b"")


def contents(server, key):
    """The members and their values, checked against the count."""
    found, cursor = {}, b"0"
    while True:
        cursor, page = server("SIFT.SCAN", key, cursor, "COUNT", 5000)
        found.update(zip(page[::2], page[1::2], strict=True))
        if cursor == b"0":
            assert server("SIFT.COUNT", key) == len(found)
            return found


def everything(server):
    return {key: contents(server, key) for key in server("KEYS", "*")}


def stat(server, name):
    return server.info("siftdb")["siftdb_" + name]


def table_files(server):
    return sorted((server.directory / "siftdb").glob("*.sst"))


def disk_bytes(server):
    total = 0
    for path in table_files(server):
        try:
            total += path.stat().st_size
        except FileNotFoundError:
            continue
    return total


def start_on_a_small_disk(server, *, with_own_files=False, ballast_mb=22):
    """Returns a file that takes up some of its 24 MiB. By default only the module writes there."""
    disk = server.directory if with_own_files else server.directory / "siftdb"
    disk.mkdir(parents=True, exist_ok=True)
    mount = 'mount -t tmpfs -o size=24m tmpfs "$0"'
    probe = subprocess.run([*OWN_MOUNTS, "sh", "-c", mount, disk], capture_output=True, check=False)
    if probe.returncode != 0:
        pytest.skip("this user may not mount a small disk")
    # The shell stays in the directory under the mount, and so can copy what was there.
    launch = f'(cd "$0" && {mount} && cp -r . "$0") && exec "$@"'
    server.command[:0] = [*OWN_MOUNTS, "sh", "-c", launch, str(disk)]
    server.start()
    ballast = Path(f"/proc/{server.process.pid}/root{server.directory}/siftdb/ballast")
    ballast.write_bytes(bytes(ballast_mb << 20))
    return ballast


def wait_for_child(server):
    """Returns the persistence section once no save or rewrite is under way."""
    busy = ("rdb_bgsave_in_progress", "aof_rewrite_in_progress", "aof_rewrite_scheduled")
    wait_until(lambda: not any(map(server.info("persistence").get, busy)), "the child")
    return server.info("persistence")


def follow(replica, primary):
    replica("REPLICAOF", HOST, primary.port)
    wait_until(replica.is_in_sync, "the full sync")
    return replica


def catch_up(replica, primary):
    primary("SIFT.FENCE")
    offset = primary.info("replication")["master_repl_offset"]
    wait_until(lambda: replica.info("replication")["master_repl_offset"] >= offset, "the replica")


class Writer:
    """Calls `add` with one batch of new members after another, in a thread, within a `with`."""

    BATCH = 100

    def __init__(self, add, until=()):
        self.flags = []  # of the members that were confirmed, which are the first so many
        self._add, self._until = add, until
        self._stop = threading.Event()
        self._pool = ThreadPoolExecutor(1)

    def __enter__(self):
        self._future = self._pool.submit(self._run)
        self.advance()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._pool.shutdown()
        self._future.result()

    def advance(self, batches=5):
        goal = len(self.flags) + batches * self.BATCH
        wait_until(lambda: len(self.flags) >= goal or self._future.done(), "more writes")
        if self._future.done():
            self._future.result()

    def confirmed(self):
        return members(0, len(self.flags))

    def _run(self):
        while not self._stop.wait(0.002):
            try:
                self.flags += self._add(members(len(self.flags), len(self.flags) + self.BATCH))
            except self._until:
                return
