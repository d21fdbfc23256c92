"""An exact set that is spread over a Valkey or Redis cluster whose servers have siftdb's module.

    seen = ClusterSet(redis.RedisCluster("127.0.0.1", 7000), "urls")
    seen.put_many_if_absent([b"a", b"b", b"a"])  # [True, True, False]

It needs only the client that it is given. docs/valkey.md says what a failover can lose.
"""

from __future__ import annotations

import contextlib
import copy
import math
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, TypeVar

__all__ = ["ClusterSet", "UnconfirmedError"]

_HASH = "crc32"
_DEFAULT_KEY_COUNT = 1024
_MAX_KEY_COUNT = 1 << 24
_MEMBERS_PER_COMMAND = 1000  # a server does nothing else during a command
_WAIT_MS = 500
_MAX_PAUSE_SECONDS = 0.5
_LEAST_SILENCE_SECONDS = 2  # a healthy node may delay a write by one, and `WAIT` comes after
_MOST_SILENCE_SECONDS = 30

# By name, since the `valkey` and `redis` packages each have their own classes.
_PASSING_ERRORS = frozenset(
    {"AskError", "BusyLoadingError", "ClusterDownError", "ConnectionError", "MasterDownError"}
    | {"MovedError", "ReadOnlyError", "RedisClusterException", "SlotNotCoveredError"}
    | {"TimeoutError", "TryAgainError", "ValkeyClusterException"}
)

Member = bytes | str
_T = TypeVar("_T")


class UnconfirmedError(TimeoutError):
    """The cluster did not finish a call in time. Any part of a write may have been made."""


def _is_passing(error: Exception) -> bool:
    is_demoted = str(error).startswith(("UNBLOCKED", "WAIT cannot be used with replica"))
    return is_demoted or type(error).__name__ in _PASSING_ERRORS


def _retrying(attempt: Callable[[], _T], timeout: float, refresh: Callable[[], object]) -> _T:
    deadline = time.monotonic() + timeout
    pause = 0.001
    while True:
        try:
            return attempt()
        except Exception as error:
            if not _is_passing(error):
                raise
            if time.monotonic() >= deadline:
                raise UnconfirmedError(f"gave up after {timeout} s: {error}") from error
        time.sleep(pause)
        pause = min(2 * pause, _MAX_PAUSE_SECONDS)
        with contextlib.suppress(Exception):  # the next attempt meets the cause too
            refresh()


def _with_socket_timeout(client: Any, seconds: float) -> Any:
    """The client if it has one, or else a copy with connections of its own.

    A node that has lost its power or its network closes no connection, so nothing else ends a wait.
    """
    settings, nodes = client.get_connection_kwargs(), client.nodes_manager
    if settings.get("socket_timeout") is not None:
        return client
    seeds = list(nodes.startup_nodes.values())
    own_nodes = type(nodes)(
        startup_nodes=[type(node)(node.host, node.port) for node in seeds],
        dynamic_startup_nodes=getattr(nodes, "_dynamic_startup_nodes", True),
        from_url=nodes.from_url,
        address_remap=getattr(nodes, "address_remap", None),
        **settings | {"socket_timeout": seconds},
    )
    own = copy.copy(client)
    own.nodes_manager = own_nodes
    return own


@dataclass
class _Command:
    words: Sequence[bytes | str | int]  # the second is the key
    replies: list[Any] = field(default_factory=list)  # one for each time that it was answered
    ask: tuple[str, int] | None = None  # the node that has the key while its slot is moving
    is_done: bool = False


@dataclass(frozen=True)
class _Router:
    """Sends commands in one pipeline for each node, and again until they are done.

    The client's own pipeline cannot do that: `WAIT` has to go over the connection that wrote.
    """

    client: Any
    replicas: int | None
    timeout: float

    def run(self, commands: list[_Command], *, is_write: bool) -> None:
        _retrying(
            lambda: self._send_all([each for each in commands if not each.is_done], is_write),
            self.timeout,
            self.client.nodes_manager.initialize,
        )

    def _send_all(self, commands: list[_Command], is_write: bool) -> None:
        nodes: dict[str, Any] = {}
        shares: dict[str, list[_Command]] = defaultdict(list)
        for command in commands:
            node = self.client.get_node_from_key(command.words[1])
            if command.ask:  # a node that has no slot yet is not in the client's map
                node = self.client.get_node(*command.ask) or type(node)(*command.ask)
            nodes[node.name] = node
            shares[node.name].append(command)

        def send(name: str) -> None:
            self._send(nodes[name], shares[name], is_write)

        if len(nodes) > 1:
            with ThreadPoolExecutor(min(len(nodes), 32)) as pool:
                futures = [pool.submit(send, name) for name in nodes]
            for future in futures:
                future.result()
        elif nodes:
            send(*nodes)

    def _send(self, node: Any, commands: list[_Command], is_write: bool) -> None:
        connect = getattr(self.client, "get_valkey_connection", None)
        server = (connect or self.client.get_redis_connection)(node)
        wanted = self._replicas_wanted(server, node, commands[0]) if is_write else 0
        pipeline = server.pipeline(transaction=False)
        places = []
        for command in commands:
            if command.ask:
                pipeline.execute_command("ASKING")
                command.ask = None
            places.append(len(pipeline))
            pipeline.execute_command(*command.words)

        def finish() -> tuple[list[Any], list[Exception]]:
            # `WAIT` comes last, as Valkey 9 can overlook a command that arrives while it blocks.
            own_count = len(pipeline)
            if wanted:
                pipeline.execute_command("SIFT.FENCE")
                pipeline.execute_command("WAIT", wanted, _WAIT_MS)
            replies = pipeline.execute(raise_on_error=False)
            doubts = [each for each in replies[own_count:] if isinstance(each, Exception)]
            if wanted and not doubts and (count := replies[-1]) < wanted:
                doubts.append(TimeoutError(f"{count} of {wanted} replicas of {node.name} have it"))
            return replies, doubts

        replies, doubts = finish()
        errors, answered = [], []
        for command, place in zip(commands, places, strict=True):
            reply: Any = replies[place]
            if type(reply).__name__ == "AskError":
                command.ask = reply.node_addr
            if isinstance(reply, Exception):
                errors.append(reply)
            else:
                command.replies.append(reply)
                answered.append(command)
        # Twice, since a replica acknowledges a full sync even if it could not store it. The second
        # fence comes after that sync, and such a replica does not pass it.
        if wanted and answered and not doubts:
            _, doubts = finish()
        for command in answered:
            command.is_done = not doubts
        if doubts or errors:
            raise min(doubts + errors, key=_is_passing)

    def _replicas_wanted(self, server: Any, node: Any, command: _Command) -> int:
        if self.replicas is not None:
            return self.replicas
        # The client's map keeps a replica whose link is briefly down, and the node knows of one
        # that is newer than the map.
        owner, *replicas = self.client.nodes_manager.slots_cache[
            self.client.keyslot(command.words[1])
        ]
        if replicas and owner.name == node.name:
            return 1
        links = [each for each in server.info("replication").values() if isinstance(each, dict)]
        return int(any(link.get("state") == "online" for link in links))


class ClusterSet:
    """A set of byte strings in the server keys `name:0`, `name:1`... A str is taken as UTF-8.

    Threads may share one. A call is not atomic, but each member is added by exactly one caller.

    Args:
        client: a `redis.RedisCluster` or a `valkey.ValkeyCluster`.
        key_count: fixed by whoever first opens the set, by default at 1024. Giving another number
            later is a `ValueError`.
        replicas: how many must have a write before it returns. By default one, where there is one.
        timeout: the seconds for which a call tries again, as during a failover, before it raises
            `UnconfirmedError`. A silent node is given up after the client's `socket_timeout`. If
            it has none, the set opens its own connections, with a quarter of this: 2 to 30 seconds.
    """

    def __init__(
        self,
        client: Any,
        name: str,
        *,
        key_count: int | None = None,
        replicas: int | None = None,
        timeout: float = 60,
    ) -> None:
        if not hasattr(client, "get_node_from_key"):
            raise TypeError(f"a cluster client is needed, not {type(client).__name__}")
        if "{" in name:
            raise ValueError(f"a hash tag would put all of {name!r} on one node")
        if key_count is not None and not 1 <= key_count <= _MAX_KEY_COUNT:
            raise ValueError(f"key_count must be from 1 to {_MAX_KEY_COUNT}, not {key_count}")
        if replicas is not None and replicas < 0:
            raise ValueError(f"replicas must be 0 or more, not {replicas}")
        self.name = name
        silence = min(max(timeout / 4, _LEAST_SILENCE_SECONDS), _MOST_SILENCE_SECONDS)
        own = _retrying(lambda: _with_socket_timeout(client, silence), timeout, lambda: None)
        self._router = _Router(own, replicas, timeout)
        self._is_layout_confirmed = False
        self.key_count = self._read_layout() or self._store_layout(key_count or _DEFAULT_KEY_COUNT)
        self._expect_key_count(key_count or self.key_count, self.key_count)

    def put_many_if_absent(
        self, keys: Iterable[Member], *, time_to_live: timedelta | None = None
    ) -> list[bool]:
        """A flag for each key, True if this call added it. Of equal keys the first wins."""
        if time_to_live is None:
            return self._write("SIFT.ADD", keys)
        milliseconds = math.ceil(time_to_live / timedelta(milliseconds=1))
        if milliseconds <= 0:
            raise ValueError(f"time_to_live must be positive, not {time_to_live}")
        return self._write("SIFT.ADDEX", keys, "PX", milliseconds)

    def put_if_absent(self, key: Member, *, time_to_live: timedelta | None = None) -> bool:
        return self.put_many_if_absent([key], time_to_live=time_to_live)[0]

    def delete_many(self, keys: Iterable[Member]) -> list[bool]:
        """A flag for each key, True if this call removed it."""
        return self._write("SIFT.DEL", keys)

    def contains_many(self, keys: Iterable[Member]) -> list[bool]:
        """A flag for each key, from the primaries."""
        return self._flags("SIFT.HAS", keys, (), is_write=False)

    def __contains__(self, key: Member) -> bool:
        return self.contains_many([key])[0]

    def count(self) -> int:
        """The number of members. It asks every server key."""
        commands = [_Command(("SIFT.COUNT", f"{self.name}:{i}")) for i in range(self.key_count)]
        self._router.run(commands, is_write=False)
        return sum(command.replies[-1] for command in commands)

    def _write(self, verb: str, keys: Iterable[Member], *options: str | int) -> list[bool]:
        # A layout that was only read might still be lost in a failover, and the members kept.
        if not self._is_layout_confirmed:
            self._expect_key_count(self.key_count, self._store_layout(self.key_count))
        return self._flags(verb, keys, options, is_write=True)

    def _flags(
        self, verb: str, keys: Iterable[Member], options: Sequence[str | int], *, is_write: bool
    ) -> list[bool]:
        if isinstance(keys, bytes | str):
            raise TypeError("many keys are needed, not one; put it in a list")
        members = [key.encode() if isinstance(key, str) else key for key in keys]
        # A repeat in a later command could overtake the first, if that had to be sent again.
        firsts: dict[bytes, int] = {}
        shards: dict[int, list[bytes]] = defaultdict(list)
        for position, member in enumerate(members):
            if firsts.setdefault(member, position) == position:
                shards[zlib.crc32(member) % self.key_count].append(member)
        commands = [
            _Command((verb, f"{self.name}:{shard}", *options, *own[i : i + _MEMBERS_PER_COMMAND]))
            for shard, own in shards.items()
            for i in range(0, len(own), _MEMBERS_PER_COMMAND)
        ]
        self._router.run(commands, is_write=is_write)

        # A command that was sent again finds its own work done, so any 1 counts.
        flagged = {
            member
            for command in commands
            for reply in command.replies
            for member, flag in zip(command.words[2 + len(options) :], reply, strict=True)
            if flag
        }
        return [
            member in flagged and (not is_write or firsts[member] == position)
            for position, member in enumerate(members)
        ]

    def _read_layout(self) -> int | None:
        command = _Command(("GET", f"{self.name}:layout"))
        self._router.run([command], is_write=False)
        stored = command.replies[-1]
        if stored is None:
            return None
        text = stored.decode(errors="replace") if isinstance(stored, bytes) else stored
        hash_name, _, number = text.partition(" ")
        if hash_name != _HASH or not number.isdecimal() or not 1 <= int(number) <= _MAX_KEY_COUNT:
            raise ValueError(f"{self.name}:layout holds {text!r}, not '{_HASH} <key count>'")
        return int(number)

    def _store_layout(self, key_count: int) -> int:
        """Returns the number of keys in force, which is another if another client was first."""
        command = _Command(("SET", f"{self.name}:layout", f"{_HASH} {key_count}", "NX"))
        self._router.run([command], is_write=True)
        stored = self._read_layout()
        if stored is None:
            raise UnconfirmedError(f"{self.name}:layout was removed as soon as it was stored")
        self._is_layout_confirmed = stored == key_count
        return stored

    def _expect_key_count(self, expected: int, stored: int) -> None:
        if stored != expected:
            raise ValueError(f"{self.name!r} is spread over {stored} keys, not {expected}")
