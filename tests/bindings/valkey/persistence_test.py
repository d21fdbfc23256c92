"""After any restart, the collections are what the server's own files say."""

import shutil

import pytest
import redis
from local_servers import wait_until
from support import (
    ROOT,
    Writer,
    catch_up,
    contents,
    everything,
    fill,
    follow,
    members,
    stat,
    table_files,
    wait_for_child,
)

AOF = {"appendonly": "yes", "appendfsync": "always"}
WAYS = {"rdb": {"save": "3600 1"}, "aof": AOF, "commands": AOF | {"aof_use_rdb_preamble": "no"}}


def test_a_child_saves_the_moment_of_its_fork_into_a_file_that_stands_alone(server, new_server):
    expected = {key: fill(server, key, 30_000) for key in (b"a", b"b", b"c")}
    server("CONFIG", "SET", "rdb-key-save-delay", 300_000)
    with server.client.pipeline(transaction=False) as at_once:
        at_once.execute_command("BGSAVE")
        for key in expected:
            at_once.execute_command("SIFT.ADD", key, "late")
            at_once.execute_command("SIFT.DEL", key, *members(0, 100))
        at_once.execute_command("DEL", "a", "b")
        at_once.execute()
    fill(server, "c", 50_000, start=30_000)
    assert wait_for_child(server)["rdb_last_bgsave_status"] == "ok"

    elsewhere = new_server()
    shutil.copy(server.directory / "dump.rdb", elsewhere.directory)
    assert everything(elsewhere.start()) == expected
    server.kill()
    assert everything(server.start()) == expected


def test_a_child_saves_many_small_keys_among_others(server):
    with server.client.pipeline(transaction=False) as writes:
        for i in range(400):
            lifetime = ("PXAT", 4_000_000_000_000 + i) if i % 3 == 0 else None
            add = ("SIFT.ADDEX", i, *lifetime) if lifetime else ("SIFT.ADD", i)
            writes.execute_command(*add, *members(i, i + 1 + i % 40))
            writes.execute_command("SIFT.ADDEX", i, "PXAT", 1, "expired")
            writes.execute_command("SIFT.SET", i, "", bytes(i % 7 * 100))
        writes.execute()
    expected = everything(server)
    with server.client.pipeline(transaction=False) as at_once:
        at_once.execute_command("BGSAVE")
        for key in expected:
            at_once.execute_command("SIFT.ADD", key, "late")
        at_once.execute()
    assert wait_for_child(server)["rdb_last_bgsave_status"] == "ok"
    server.kill()
    assert everything(server.start()) == expected
    assert [min(server("SIFT.PTTL", i, *members(i, i + 1))[0], 1) for i in (3, 4)] == [1, -1]


@pytest.mark.parametrize("way", WAYS)
def test_a_clean_restart_reuses_the_files(new_server, way):
    server = new_server(**WAYS[way]).start()
    fill(server, "k", 60_000)
    fill(server, "gone", 10)
    server("BGSAVE" if way == "rdb" else "BGREWRITEAOF")
    wait_for_child(server)
    server("SIFT.ADDEX", "k", "EX", 1000, "late")
    server("DEL", "gone")
    server("COPY", "k", "copy")
    server("RESTORE", "restored", 0, server.client.dump("k"))
    server("SIFT.DEL", "restored", "late")
    for round in range(2):
        expected = everything(server)
        server.shut_down()
        assert table_files(server)
        server.start()
        assert stat(server, "keys_reused") == stat(server, "keys") == 3
        assert stat(server, "flush_bytes_written") < 10_000
        assert everything(server) == expected
        assert server("SIFT.ADD", "k", "late", round) == [0, 1]


@pytest.mark.parametrize("end", ["kill", "shut_down"])
def test_nothing_outlives_what_the_server_has_saved(server, end):
    fill(server, "unsaved", 50_000)
    getattr(server, end)()
    assert server.start()("DBSIZE") == 0
    wait_until(lambda: stat(server, "keys") == 0, "the local data to go")

    expected = {key: fill(server, key, 40_000) for key in (b"same", b"changed")}
    server("SAVE")
    fill(server, "changed", 40_000, start=40_000)
    getattr(server, end)()
    assert everything(server.start()) == expected
    assert stat(server, "keys_reused") == (end == "shut_down")
    assert server("SIFT.ADD", "changed", *members(40_000, 40_001)) == [1]


def test_a_shortened_aof_wins_over_the_local_files(new_server):
    server = new_server(**AOF).start()
    expected = fill(server, "k", 1000)
    [log] = (server.directory / "appendonlydir").glob("*.incr.aof")
    earlier = log.read_bytes()
    server("SIFT.ADD", "k", "late")
    server.shut_down()
    log.write_bytes(earlier)
    assert contents(server.start(), "k") == expected


@pytest.mark.parametrize("way", ["aof", "commands"])
def test_kills_and_restarts_during_writes_and_rewrites(new_server, way):
    server = new_server(**WAYS[way]).start()
    expected = {}
    for round, end in enumerate([server.kill, server.shut_down, server.kill, server.kill]):
        key = b"k%d" % round
        with Writer(
            lambda batch, key=key: server("SIFT.ADD", key, *batch), until=redis.ConnectionError
        ) as writer:
            writer.advance(50)
            server("BGREWRITEAOF")
            if round % 2:
                wait_for_child(server)
                writer.advance()
            end()
        found = everything(server.start())
        expected[key] = found[key]
        # The batch that was under way is there whole or not at all.
        sent = members(0, len(writer.flags) + Writer.BATCH)
        assert found[key].keys() in (set(writer.confirmed()), set(sent))
        assert found == expected and all(writer.flags)


@pytest.mark.parametrize(("diskless", "load"), [("yes", "swapdb"), ("no", "disabled")])
def test_a_full_sync_during_writes(new_server, diskless, load):
    primary = new_server(repl_diskless_sync=diskless).start()
    replica = new_server(repl_diskless_load=load).start()
    fill(primary, "big", 100_000)
    fill(replica, "big", 10, start=-10)
    fill(replica, "stale", 10)
    with Writer(lambda batch: primary("SIFT.ADD", "k", *batch)) as writer:
        follow(replica, primary)
        writer.advance()
        replica.kill()
        follow(replica.start(), primary)
        writer.advance()
    catch_up(replica, primary)
    assert contents(replica, "k").keys() == set(writer.confirmed())
    assert everything(replica) == everything(primary)


def test_an_empty_replica_loads_straight_from_the_socket(server, new_server):
    expected = fill(server, "k", 100_000)
    replica = new_server(repl_diskless_load="on-empty-db").start()
    with Writer(lambda batch: server("SIFT.ADD", "growing", *batch)) as writer:
        follow(replica, server)
        writer.advance()
    catch_up(replica, server)
    assert contents(replica, "k") == expected
    assert contents(replica, "growing").keys() == set(writer.confirmed())
    assert not (replica.directory / "dump.rdb").exists()


@pytest.mark.parametrize(
    ("left_out", "cause"), [("nothing", "the module did not make"), ("MANIFEST", "MANIFEST")]
)
def test_another_programs_database_is_refused_and_left_alone(new_server, left_out, cause):
    server = new_server()
    files = server.directory / "siftdb"
    golden = ROOT / "tests/golden/data/v2/closed"
    shutil.copytree(golden, files, ignore=shutil.ignore_patterns(left_out))
    before = {path: path.read_bytes() for path in files.iterdir()}
    with pytest.raises(ChildProcessError, match=cause):
        server.start()
    assert {path: path.read_bytes() for path in files.iterdir()} == before


def test_two_servers_refuse_to_share_files(server, new_server):
    expected = fill(server, "k", 50_000)
    with pytest.raises(ChildProcessError, match="in use by another server"):
        new_server(server.directory, dbfilename="other.rdb").start()
    assert contents(server, "k") == expected
