"""Measures the module beside the server's own sets and Kvrocks. bench/valkey/compare.sh runs it."""

import argparse
import contextlib
import os
import random
import selectors
import socket
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from local_servers import HOST, Server, wait_until

MEMBER_BYTES = 32
BATCH = 100
KEY_COUNT = 256
CONNECTIONS = 4
MEMBER_HEADER = b"$%d\r\n" % MEMBER_BYTES
ALL_ONES, ALL_ZEROS = (b"*%d\r\n" % BATCH + b":%d\r\n" % flag * BATCH for flag in (1, 0))


@dataclass(frozen=True)
class Contender:
    command: Sequence[str]
    settings: dict[str, object]
    add: bytes = b"SADD"
    has: bytes = b"SMISMEMBER"
    added_reply: bytes = b":%d\r\n" % BATCH


def contenders(module: str) -> dict[str, Contender]:
    def siftdb(**settings: object) -> Contender:
        command = ["valkey-server", "--loadmodule", module]
        return Contender(command, {"save": ""} | settings, b"SIFT.ADD", b"SIFT.HAS", ALL_ONES)

    return {
        "siftdb": siftdb(),
        "siftdb-aof": siftdb(appendonly="yes"),
        "sets": Contender(["valkey-server"], {"save": ""}),
        "kvrocks": Contender(["kvrocks"], {}),
    }


def make_batches(count: int, seed: int) -> list[tuple[bytes, bytes]]:
    """Each is a key and random members, encoded ahead so that the client costs little."""
    rng = random.Random(seed)
    stride = len(MEMBER_HEADER) + MEMBER_BYTES + 2
    block = bytearray((MEMBER_HEADER + bytes(MEMBER_BYTES) + b"\r\n") * BATCH * 1000)
    bodies: list[bytes] = []
    while len(bodies) < count // BATCH:
        for place in range(MEMBER_BYTES):
            block[len(MEMBER_HEADER) + place :: stride] = rng.randbytes(BATCH * 1000)
        bodies += (
            bytes(block[i : i + stride * BATCH]) for i in range(0, len(block), stride * BATCH)
        )
    return [(b"k%03d" % (i % KEY_COUNT), body) for i, body in enumerate(bodies[: count // BATCH])]


def rate(server: Server, verb: bytes, batches: Sequence[tuple[bytes, bytes]], reply: bytes) -> str:
    """Each connection has one command under way. Every reply is checked."""
    head = b"*%d\r\n$%d\r\n%s\r\n$4\r\n" % (BATCH + 2, len(verb), verb)
    requests = (head + key + b"\r\n" + body for key, body in batches)
    with contextlib.ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())

        def send_next(connection: socket.socket) -> None:
            if request := next(requests, None):
                connection.sendall(request)
            else:
                selector.unregister(connection)

        start = time.perf_counter()
        for _ in range(CONNECTIONS):
            connection = stack.enter_context(socket.create_connection((HOST, server.port)))
            selector.register(connection, selectors.EVENT_READ, (connection, bytearray()))
            send_next(connection)
        while selector.get_map():
            for ready, _ in selector.select():
                connection, received = ready.data
                received += connection.recv(4096) or b"closed"
                if received == reply:
                    received.clear()
                    send_next(connection)
                elif not reply.startswith(received):
                    raise RuntimeError(f"{verb.decode()} replied {bytes(received)!r}")
        return f"{len(batches) * BATCH / (time.perf_counter() - start):,.0f} members/s"


def memory(server: Server, field: str) -> str:
    assert server.process is not None
    lines = Path(f"/proc/{server.process.pid}/status").read_text().splitlines()
    return next(f"{int(line.split()[1]) * 1024 / 1e6:,.0f} MB" for line in lines if field in line)


def disk(path: Path) -> str:
    total = 0
    for file in (path, *path.rglob("*")):
        with contextlib.suppress(FileNotFoundError):  # a compaction may be under way
            total += file.stat().st_size
    return f"{total / 1e6:,.0f} MB"


def seconds(work: Callable[[], object]) -> str:
    start = time.perf_counter()
    work()
    return f"{time.perf_counter() - start:.1f} s"


def measure_upkeep(server: Server, target: Server) -> Iterator[tuple[str, str]]:
    """What running the module involves besides commands."""

    def save() -> None:
        server("BGSAVE")
        wait_until(lambda: not server.info("persistence")["rdb_bgsave_in_progress"], "a save", 600)

    stats = server.info("siftdb")
    yield "filters", f"{stats['siftdb_filter_bytes'] / 1e6:.1f} MB"
    yield "indexes", f"{stats['siftdb_index_bytes'] / 1e6:.1f} MB"
    yield "BGSAVE", seconds(save)
    yield "RDB file", disk(server.directory / "dump.rdb")
    server.shut_down()
    yield "start after a shutdown", seconds(server.start)
    server.kill()
    yield "start after a kill", seconds(server.start)
    keys = server("KEYS", "*")[: KEY_COUNT // 8]
    count = sum(server("SIFT.COUNT", key) for key in keys)
    target.start()
    start = time.perf_counter()
    for key in keys:
        server("MIGRATE", HOST, target.port, key, 0, 600_000)
    yield "MIGRATE", f"{count / (time.perf_counter() - start):,.0f} members/s"


def main() -> None:
    known = contenders(os.environ["SIFTDB_VALKEY_MODULE"])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, default=20_000_000)
    parser.add_argument("--only", nargs="+", choices=known, default=list(known))
    arguments = parser.parse_args()
    if arguments.members < 100_000:
        parser.error("--members must be at least 100000")
    stored = make_batches(arguments.members, seed=1)
    missing = make_batches(arguments.members // 10, seed=2)
    present = random.Random(3).sample(stored, len(stored) // 40)

    def measure(name: str, stack: contextlib.ExitStack) -> Iterator[tuple[str, str]]:
        contender = known[name]
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="siftdb-")))
        server, spare = (
            Server(stack, contender.command, directory / part, **contender.settings)
            for part in ("main", "spare")
        )
        server.start()
        yield "adds", rate(server, contender.add, stored, contender.added_reply)
        yield "missing", rate(server, contender.has, missing, ALL_ZEROS)
        yield "present", rate(server, contender.has, present, ALL_ONES)
        yield "memory", memory(server, "VmRSS")
        yield "peak memory", memory(server, "VmHWM")
        yield "disk", disk(server.directory)
        if name == "siftdb":
            yield from measure_upkeep(server, spare)

    for name in arguments.only:
        with contextlib.ExitStack() as stack:
            for what, figure in measure(name, stack):
                print(f"{name:12}{what:24}{figure:>24}", flush=True)


if __name__ == "__main__":
    main()
