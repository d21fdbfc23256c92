"""Servers on loopback, for the demonstration, the tests and the benchmark."""

from __future__ import annotations

import contextlib
import random
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

HOST = "127.0.0.1"
SLOT_COUNT = 16384


def wait_until(condition: Callable[[], object], what: str, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while True:
        with contextlib.suppress(redis.ConnectionError):  # also while the server is loading
            if condition():
                return
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.02)


def reserve_port(stack: contextlib.ExitStack) -> int:
    """A port that no other caller gets until `stack` closes, even while its server is down."""
    while True:
        # Under the ports that the kernel gives to outgoing connections.
        port = random.SystemRandom().randrange(10_000, 32_000)
        claim = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        with contextlib.suppress(OSError), socket.socket() as probe:
            claim.bind((HOST, port))
            probe.bind((HOST, port))
            return port


class Server:
    """One server in `directory`, which `stack` kills as it closes. It is not yet started."""

    def __init__(
        self,
        stack: contextlib.ExitStack,
        command: Sequence[str],
        directory: Path,
        **settings: object,
    ) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.command = list(command)
        self.directory = directory
        self.port = reserve_port(stack)
        self.settings = {"bind": HOST, "port": self.port, "dir": directory} | settings
        self.client = redis.Redis(HOST, self.port, retry=Retry(NoBackoff(), 0), socket_timeout=120)
        self.process: subprocess.Popen[bytes] | None = None
        self._log = directory / f"{self.port}.log"
        stack.callback(self.client.close)
        stack.callback(self.kill)

    def __call__(self, *words: object) -> Any:
        client: Any = self.client
        return client.execute_command(*words)

    def info(self, section: str) -> dict[str, Any]:
        return dict(self("INFO", section))

    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def start(self) -> Server:
        """Returns once it answers. A `_` in a setting's name stands for `-`."""
        words = list(self.command)
        for name, value in self.settings.items():
            words += ["--" + name.replace("_", "-"), str(value)]
        with self._log.open("wb") as log:
            process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.process = process

        def answers() -> bool:
            if process.poll() is not None:
                raise ChildProcessError(f"the server has exited:\n{self.log()}")
            return bool(self("PING"))

        wait_until(answers, "the server to start", seconds=600)
        return self

    def shut_down(self, *options: str) -> None:
        with contextlib.suppress(redis.ConnectionError):
            self("SHUTDOWN", *options)
        if self.process is not None and self.process.wait(60) != 0:
            raise ChildProcessError(f"the server has failed:\n{self.log()}")

    def kill(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()

    def is_in_sync(self) -> bool:
        return self.info("replication").get("master_link_status") == "up"


class Cluster:
    """Primaries with equal shares of the slots, and a replica of each."""

    def __init__(
        self,
        stack: contextlib.ExitStack,
        command: Sequence[str],
        directory: Path,
        primary_count: int = 3,
        **settings: object,
    ) -> None:
        self._stack, self._command, self._directory = stack, command, directory
        self._settings = {"cluster_enabled": "yes", "repl_diskless_sync_delay": 0} | settings
        self.nodes: list[Server] = []
        self.primaries = [self._start_node() for _ in range(primary_count)]
        self.replicas = [self._start_node() for _ in range(primary_count)]
        for i, primary in enumerate(self.primaries):
            first, end = (SLOT_COUNT * j // primary_count for j in (i, i + 1))
            primary("CLUSTER", "SET-CONFIG-EPOCH", i + 1)
            primary("CLUSTER", "ADDSLOTSRANGE", first, end - 1)
        self._introduce(self.nodes)
        for primary, replica in zip(self.primaries, self.replicas, strict=True):
            replica("CLUSTER", "REPLICATE", primary("CLUSTER", "MYID"))
        wait_until(lambda: all(each.is_in_sync() for each in self.replicas), "the replicas")
        wait_until(
            lambda: all(
                node("CLUSTER", "NODES").count(b"slave ") == primary_count for node in self.nodes
            ),
            "all to know of the replicas",
        )

    def add_node(self) -> Server:
        """A primary without slots."""
        node = self._start_node()
        self._introduce([node])
        return node

    def connect(self) -> redis.RedisCluster:
        client = redis.RedisCluster(HOST, self.nodes[-1].port, socket_timeout=30)
        self._stack.callback(client.close)
        return client

    def _start_node(self) -> Server:
        settings = self._settings | {"cluster_port": reserve_port(self._stack)}
        directory = self._directory / f"node{len(self.nodes)}"
        self.nodes.append(Server(self._stack, self._command, directory, **settings).start())
        return self.nodes[-1]

    def _introduce(self, newcomers: list[Server]) -> None:
        # Each to each, which is quicker than gossip.
        for newcomer in newcomers:
            for node in self.nodes[: self.nodes.index(newcomer)]:
                newcomer("CLUSTER", "MEET", HOST, node.port, node.settings["cluster_port"])

        def knows_all(node: Server) -> bool:
            known = node("CLUSTER", "NODES")
            is_up = b"cluster_state:ok" in node("CLUSTER", "INFO")
            return is_up and b"handshake" not in known and known.count(b"\n") == len(self.nodes)

        wait_until(lambda: all(map(knows_all, self.nodes)), "the cluster to form")
