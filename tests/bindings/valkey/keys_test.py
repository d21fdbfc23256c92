"""The server's own commands on collections, and the disk that they take."""

import pytest
import redis
from local_servers import HOST, wait_until
from support import contents, disk_bytes, everything, fill, members, stat, wait_for_child


@pytest.mark.parametrize(
    "words", [("DEL", "k"), ("UNLINK", "k"), ("PEXPIRE", "k", 1), ("FLUSHALL",), ("SET", "k", "v")]
)
def test_removing_a_key_gives_its_disk_back(server, words):
    fill(server, "k", 100_000)
    wait_until(lambda: disk_bytes(server) > 2_000_000, "flushes")
    server(*words)
    wait_until(lambda: disk_bytes(server) < 100_000, "the tables to go")
    assert stat(server, "keys") == 0


def test_a_copy_is_whole_from_its_first_moment(new_server):
    server = new_server().start()
    original = fill(server, "k", 100_000)
    last = max(original)
    with server.client.pipeline() as together:
        together.execute_command("COPY", "k", "copy")
        together.execute_command("COPY", "copy", "second")
        together.execute_command("COPY", "k", "third")
        together.execute_command("DEL", "k")
        together.execute_command("SIFT.HAS", "second", last)
        together.execute_command("SIFT.DEL", "copy", last)
        together.execute_command("COPY", "third", "fourth")
        assert together.execute()[4:6] == [[1], [1]]
    server("BGSAVE")
    wait_for_child(server)
    expected = dict.fromkeys([b"second", b"third", b"fourth"], original)
    expected[b"copy"] = {member: b"" for member in original if member != last}
    wait_until(lambda: stat(server, "copies_pending") == 0, "the copies")
    assert everything(server) == expected
    server.kill()
    assert everything(server.start()) == expected


def test_migrate(server, new_server):
    target = new_server().start()
    expected = fill(server, "k", 20_000)
    server("EXPIRE", "k", 1000)
    server("MIGRATE", HOST, target.port, "k", 0, 30_000)
    assert server("DBSIZE") == 0
    assert contents(target, "k") == expected
    assert target("TTL", "k") > 900


def test_restore_refuses_what_is_not_a_collection(server):
    server("CONFIG", "SET", "rdbcompression", "no")
    server("DEBUG", "SET-SKIP-CHECKSUM-VALIDATION", 1)
    server("SIFT.SETEX", "k", "EX", 1000, "first", "1", "later", "2")
    dump = server.client.dump("k")
    with pytest.raises(redis.ResponseError, match="Bad data"):
        server("RESTORE", "twice", 0, dump.replace(b"later", b"first"))
    start = dump.index(b"first") - 2
    for place in range(start, dump.index(b"later") + 8):
        for byte in (b"\0", b"\xff"):
            try:
                server("RESTORE", "new", 0, dump[:place] + byte + dump[place + 1 :], "REPLACE")
            except redis.ResponseError:
                continue
            assert len(contents(server, "new")) <= 2
    assert contents(server, "k") == {b"first": b"1", b"later": b"2"}


def test_scripts_replicate_their_writes(new_server):
    server = new_server(appendonly="yes", appendfsync="always").start()
    script = "return redis.call('SIFT.ADD', KEYS[1], 'a', 'b', 'a')"
    assert server("EVAL", script, 1, "k") == [1, 1, 0]
    server.kill()
    assert contents(server.start(), "k") == {b"a": b"", b"b": b""}


def test_very_many_keys(server):
    count = 20_000
    files = server.directory / "siftdb"
    script = "for i = 1, ARGV[1], ARGV[2] do redis.call(ARGV[3], 'k' .. i, ARGV[4] .. i) end"
    server("EVAL", script, 0, count, 1, "SIFT.ADD", "m")
    server("EVAL", script, 0, count, 2, "DEL", "k")
    assert len(list(files.iterdir())) < 30
    server("BGSAVE")
    assert wait_for_child(server)["rdb_last_bgsave_status"] == "ok"
    server.shut_down()
    server.start()
    assert server("DBSIZE") == stat(server, "keys_reused") == count // 2
    assert contents(server, "k778") == {b"m778": b""}
    # A new key must not find what an old one has left.
    assert server("SIFT.ADD", "new", *members(0, 1)) == [1]
    assert len(contents(server, "new")) == 1
