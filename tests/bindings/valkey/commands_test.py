"""The module's own commands, and how the server sees them."""

import os
import random
import socket
import time

import pytest
import redis
from local_servers import HOST, wait_until
from support import catch_up, contents, fill, follow, members, stat

MAX_MEMBER_BYTES = 65_528


def test_replies(server):
    assert server("SIFT.ADD", "k", "a", "", "a", b"\0\xff") == [1, 1, 0, 1]
    assert server("SIFT.HAS", "k", "a", "b", "", "a") == [1, 0, 1, 1]
    assert server("SIFT.SET", "k", "a", "1", "b", "2", "b", "3") == 1
    assert server("SIFT.ADD", "k", "b") == [0]
    assert server("SIFT.GET", "k", "a", "b", "", "c") == [b"1", b"3", b"", None]
    assert server("SIFT.COUNT", "k") == 4
    assert server("TYPE", "k") == b"siftdbset"
    assert server("SIFT.DEL", "k", "a", "a", "c", "b", "", b"\0\xff") == [1, 0, 0, 1, 1, 1]
    assert server("EXISTS", "k") == 0
    assert server("SIFT.HAS", "k", "a") == server("SIFT.DEL", "k", "a") == [0]
    assert server("SIFT.SCAN", "k", 0) == [b"0", []]
    assert server("SIFT.COUNT", "k") == server("DBSIZE") == 0


def test_bad_input_changes_nothing(server):
    longest = b"m" * MAX_MEMBER_BYTES
    server("SET", "text", "v")
    server("SIFT.SET", "k", longest, b"v" * 3_000_000)
    for error, *words in [
        ("over the limit of 65528", "SIFT.ADD", "k", "a", longest + b"m"),
        ("over the limit of 65528", "SIFT.SET", "new", "a", "1", longest + b"m", "2"),
        ("over the limit of 65528", "SIFT.HAS", "k", longest + b"m"),
        ("needs a value", "SIFT.SET", "k", "a", "1", "b"),
        ("wrong number", "SIFT.ADD", "k"),
        ("wrong number", "SIFT.ADDEX", "k", "EX", 1),
        ("expected EX", "SIFT.ADDEX", "k", "IN", 1, "a"),
        ("not an integer", "SIFT.ADDEX", "k", "EX", "1.5", "a"),
        ("invalid expire", "SIFT.ADDEX", "k", "PX", 0, "a"),
        ("invalid expire", "SIFT.SETEX", "k", "EX", 2**63 - 1, "a", "1"),
        ("invalid cursor", "SIFT.SCAN", "k", "1256"),
        ("invalid cursor", "SIFT.SCAN", "k", ""),
        ("syntax", "SIFT.SCAN", "k", 0, "COUNT", 0),
        ("syntax", "SIFT.SCAN", "k", 0, "MATCH"),
        ("only for replication", "SIFT.APPLY", "k", "x"),
        *(("^WRONGTYPE", f"SIFT.{verb}", "text", "0") for verb in ["ADD", "HAS", "DEL", "SCAN"]),
        ("^WRONGTYPE", "SIFT.SET", "text", "a", "1"),
        ("^WRONGTYPE", "SIFT.COUNT", "text"),
        ("^WRONGTYPE", "SADD", "k", "a"),
    ]:
        with pytest.raises(redis.ResponseError, match=error):
            server(*words)
    assert server("DBSIZE") == 2
    server("DEBUG", "RELOAD")
    assert contents(server, "k") == {longest: b"v" * 3_000_000}


def test_scan_matches_as_the_server_does(server):
    rng = random.Random(1)
    words = {bytes(rng.choices(b"abc*\0", k=rng.randrange(1, 6))) for _ in range(300)}
    server("SIFT.ADD", "ours", *words)
    server("SADD", "theirs", *words)
    pieces = [b"a", b"b", b"*", b"*", b"?", b"\\*", b"\0", b"[ab]", b"[^a]", b"[c-a]", b"[\\*b]"]
    for _ in range(100):
        pattern = b"".join(rng.choices(pieces, k=rng.randrange(1, 5)))
        found, cursor = [], None
        while cursor != 0:
            cursor, page = server(
                "SIFT.SCAN", "ours", cursor or 0, "MATCH", pattern, "COUNT", 50, "NOVALUES"
            )
            found, cursor = found + page, int(cursor)
        assert found == sorted(set(server.client.sscan_iter("theirs", pattern, 1000))), pattern


def test_new_members_do_not_get_the_deadline_of_an_emptied_key(server, new_server):
    replica = follow(new_server().start(), server)
    with server.client.pipeline() as together:
        for key, lasting in ("emptied", []), ("kept", ["lasting"]):
            together.execute_command("SIFT.ADD", key, "a", *lasting)
            together.execute_command("EXPIRE", key, 1000)
            together.execute_command("SIFT.SETEX", key, "PXAT", 1, "a", "")
            together.execute_command("SIFT.ADD", key, "b")
        together.execute()
    catch_up(replica, server)
    for each in (server, replica):
        assert contents(each, "emptied") == {b"b": b""}
        assert each("TTL", "emptied") == -1 and each("TTL", "kept") > 0


@pytest.mark.parametrize("is_counted", [False, True])
def test_a_watcher_hears_of_an_expired_member(server, is_counted):
    server("SIFT.ADD", "k", "lasting")
    with socket.create_connection((HOST, server.port), timeout=10) as watcher:
        replies = watcher.makefile("rb")
        # In one piece, so that no sweep comes in between.
        watcher.sendall(b"SIFT.ADDEX k PX 20 brief\r\nWATCH k\r\n")
        assert [replies.readline() for _ in range(3)][-1] == b"+OK\r\n"
        if is_counted:
            wait_until(lambda: server("SIFT.COUNT", "k") == 1, "the member to expire")
        else:
            for _ in range(2):
                server("SIFT.ADDEX", "other", "PX", 20, "brief")
                wait_until(lambda: not server("EXISTS", "other"), "a sweep")
        watcher.sendall(b"MULTI\r\nEXEC\r\n")
        assert [replies.readline() for _ in range(2)] == [b"+OK\r\n", b"*-1\r\n"]


def test_open_tables_lock_no_client_out(new_server, stack):
    server = new_server(maxclients=30).start()
    names = members(0, 300)
    for name in names:
        server("SIFT.SET", "k", name, os.urandom(1 << 20))
    for name in names:
        server("SIFT.GET", "k", name)
    assert len(os.listdir(f"/proc/{server.process.pid}/fd")) > 30 + 128
    assert server.info("clients")["maxclients"] == 30
    for _ in range(25):
        client = stack.enter_context(socket.create_connection((HOST, server.port), timeout=10))
        client.sendall(b"PING\r\n")
        assert client.recv(100) == b"+PONG\r\n"


def test_it_needs_del_but_not_config(new_server):
    server = new_server()
    server.command += ["--rename-command", "CONFIG", "OTHER"]
    assert server.start()("SIFT.ADD", "k", "a") == [1]
    server = new_server()
    server.command += ["--rename-command", "DEL", "OTHER"]
    with pytest.raises(ChildProcessError, match="DEL is renamed"):
        server.start()


def test_members_expire(server, new_server):
    replica = follow(new_server().start(), server)
    server("SIFT.ADD", "k", "lasting")
    assert server("SIFT.ADDEX", "k", "EX", 1000, "lasting", "late") == [0, 1]
    lasting, late, absent = server("SIFT.PTTL", "k", "lasting", "late", "absent")
    assert (lasting, absent) == (-1, -2) and 900_000 < late <= 1_000_000
    with server.client.pipeline() as together:
        together.execute_command("SIFT.ADDEX", "k", "PX", 300, "brief", "renewed", "deleted")
        together.execute_command("SIFT.SETEX", "emptied", "PX", 300, "a", "1")
        together.execute_command("SIFT.SET", "k", "renewed", "v")
        together.execute_command("SIFT.DEL", "k", "deleted")
        together.execute_command("COPY", "k", "copy")
        together.execute()
    wait_until(lambda: not server("EXISTS", "emptied"), "the empty key to go")
    catch_up(replica, server)
    for each in (server, replica):
        expected = {b"lasting": b"", b"late": b"", b"renewed": b"v"}
        assert contents(each, "k") == contents(each, "copy") == expected
        assert each("DBSIZE") == 2
    assert server("SIFT.ADD", "k", "brief") == [1]
    assert server("SIFT.COUNT", "k") == 4


def test_a_late_replay_keeps_the_deadline_and_the_outcome(new_server):
    server = new_server(appendonly="yes", appendfsync="always").start()
    deadline_ms = int(time.time() * 1000) + 1000
    server("SIFT.ADD", "k", "lasting")
    server("SIFT.ADDEX", "k", "PX", 1000, "a")
    # Replayed after the deadline as a command, this would add the member for good.
    assert server("SIFT.ADD", "k", "a", "b") == [0, 1]
    server("SIFT.ADDEX", "k", "PXAT", deadline_ms, "c")
    wait_until(lambda: server("SIFT.COUNT", "k") == 2, "the deadlines")
    server.kill()
    assert contents(server.start(), "k") == {b"lasting": b"", b"b": b""}


def test_keys_flags_and_help(server, new_server, flavour):
    raw = redis.Redis(HOST, server.port)
    raw.response_callbacks.clear()
    writes = {"add", "addex", "set", "setex", "del", "apply"}
    for verb in [*writes, "has", "get", "pttl", "count", "scan"]:
        [info] = raw.execute_command("COMMAND", "INFO", f"sift.{verb}")
        assert (b"write" if verb in writes else b"readonly") in info[2]
        assert info[3:6] == [1, 1, 1]
        _, docs = raw.execute_command("COMMAND", "DOCS", f"sift.{verb}")
        assert b"summary" in docs and b"key_spec_index" in docs[docs.index(b"arguments") + 1][0]
    assert "EXAT" in str(raw.execute_command("COMMAND", "DOCS", "sift.addex"))

    server("SIFT.ADD", "open", "a")
    rights = "+@read" if flavour == "valkey" else "+@all"  # Redis 7.0 has no categories for modules
    server("ACL", "SETUSER", "reader", "on", ">secret", rights, "%R~open")
    reader = redis.Redis(HOST, server.port, username="reader", password="secret")
    assert reader.execute_command("SIFT.HAS", "open", "a") == [1]
    for words in (("SIFT.ADD", "open", "b"), ("SIFT.HAS", "closed", "a")):
        with pytest.raises(redis.exceptions.NoPermissionError):
            reader.execute_command(*words)

    replica = follow(new_server().start(), server)
    assert replica("SIFT.HAS", "open", "a") == [1]
    with pytest.raises(redis.ReadOnlyError):
        replica("SIFT.ADD", "open", "b")


@pytest.mark.parametrize("member", ["old", "new"])
def test_only_a_change_breaks_a_watch(server, member):
    server("SIFT.ADD", "k", "old")
    with server.client.pipeline() as watcher:
        watcher.watch("k")
        server("SIFT.ADD", "k", member)
        watcher.multi()
        watcher.execute_command("SIFT.COUNT", "k")
        if member == "old":
            assert watcher.execute() == [1]
        else:
            pytest.raises(redis.WatchError, watcher.execute)


def test_memory_usage_and_info(server):
    fill(server, "k", 50_000)
    assert 50_000 < server("MEMORY USAGE", "k") < 100_000
    wait_until(lambda: stat(server, "disk_bytes") > 0, "a flush")
    assert (stat(server, "keys"), stat(server, "write_error")) == (1, "none")


@pytest.mark.parametrize(
    ("words", "error"), [(["dir", "/x"], "unknown setting"), (["cache-mb"], "needs a whole number")]
)
def test_bad_settings(new_server, words, error):
    server = new_server()
    server.command += words
    with pytest.raises(ChildProcessError, match=error):
        server.start()
