"""A full disk and damage give errors, and spoil neither an answer nor the server's own files."""

import random
import shutil
import time

import pytest
import redis
from local_servers import wait_until
from support import (
    catch_up,
    contents,
    everything,
    fill,
    follow,
    members,
    start_on_a_small_disk,
    stat,
    table_files,
    wait_for_child,
)


def is_accepted(server, *words):
    try:
        return server(*words)
    except redis.ResponseError:
        return False


def test_a_full_primary_refuses_writes_and_goes_on(new_server):
    server = new_server()
    ballast = start_on_a_small_disk(server)
    replica = follow(new_server().start(), server)
    expected = {}
    with pytest.raises(redis.ResponseError, match="No space"):
        for start in range(0, 1_000_000, 1000):
            expected |= fill(server, "k", 1000, start)
    catch_up(replica, server)
    assert contents(server, "k") == contents(replica, "k") == expected
    assert "No space" in stat(server, "write_error")
    assert server("COPY", "k", "copy")
    server("BGSAVE")
    assert wait_for_child(server)["rdb_last_bgsave_status"] == "ok"

    ballast.unlink()
    wait_until(lambda: is_accepted(server, "SIFT.ADD", "k", "more"), "writes to resume")
    assert contents(server, "copy") == expected


def acknowledgements(server, *commands, wait_ms=100):
    """How many replicas `WAIT` finds after the commands."""
    with server.client.pipeline(transaction=False) as in_turn:
        for words in (*commands, ("WAIT", 1, wait_ms)):
            in_turn.execute_command(*words)
        return in_turn.execute()[-1]


def full_syncs(server):
    return server.info("stats")["sync_full"]


def wait_for_old_keys_to_go(replica):
    """Valkey frees what a full sync replaced on another thread, and until then it still counts."""
    wait_until(lambda: stat(replica, "keys_out_of_step") == 0, "the old keys to be freed")


def test_a_full_replica_says_so_and_goes_on_when_it_has_room(server, new_server):
    replica = new_server()
    ballast = start_on_a_small_disk(replica)
    follow(replica, server)
    expected = fill(server, "k", 120_000)
    wait_until(lambda: stat(replica, "replication_held"), "the replica to fill up")
    with pytest.raises(redis.ResponseError, match="out of step.*No space"):
        replica("SIFT.HAS", "k", "a")
    assert acknowledgements(server, ("SIFT.ADD", "k", "late")) == 0

    ballast.unlink()
    assert acknowledgements(server, ("SIFT.FENCE",), wait_ms=60_000) == 1
    assert contents(replica, "k") == expected | {b"late": b""}
    assert full_syncs(server) == 1


def test_a_full_replica_keeps_the_write_that_did_not_fit(server, new_server):
    replica = new_server(appendonly="yes")
    ballast = start_on_a_small_disk(replica)
    follow(replica, server)
    with server.client.pipeline() as together:
        for start in range(0, 120_000, 5000):
            together.execute_command("SIFT.ADD", "k", *members(start, start + 5000))
        together.execute()
    assert acknowledgements(server, ("SIFT.FENCE",)) == 0
    wait_until(lambda: stat(replica, "replication_held"), "the replica to stop")

    replica("REPLICAOF", "NO", "ONE")
    expected = dict.fromkeys(members(0, 120_000), b"")
    assert contents(replica, "k") == expected
    with pytest.raises(redis.ResponseError, match="No space"):
        replica("SIFT.ADD", "other", "a")
    ballast.unlink()
    wait_until(lambda: stat(replica, "copies_pending") == 0, "the write to be stored")
    assert contents(replica, "k") == expected


@pytest.mark.parametrize("way", ["restore", "sync"])
def test_a_full_replica_that_has_lost_a_key_syncs_again(server, new_server, way):
    replica = new_server(appendonly="yes" if way == "restore" else "no")
    ballast = start_on_a_small_disk(replica)
    source = new_server().start() if way == "restore" else server
    expected = fill(source, "k", 120_000)
    follow(replica, server)
    if way == "restore":
        server("RESTORE", "k", 0, source.client.dump("k"))
    server("SIFT.FENCE")
    wait_until(lambda: stat(replica, "replication_held"), "the replica to stop")
    assert acknowledgements(server, ("SIFT.FENCE",)) == 0
    assert stat(replica, "keys_out_of_step") == 1
    with pytest.raises(redis.ResponseError):
        replica("SAVE")

    ballast.unlink()
    assert acknowledgements(server, ("SIFT.FENCE",), wait_ms=60_000) == 1
    wait_for_old_keys_to_go(replica)
    assert full_syncs(server) == 2
    assert contents(replica, "k") == expected


@pytest.mark.parametrize("load", ["disabled", "on-empty-db", "swapdb"])
def test_a_full_replica_whose_link_drops_keeps_its_keys(server, new_server, load):
    replica = new_server(repl_diskless_load=load)
    start_on_a_small_disk(replica, with_own_files=True)
    follow(replica, server)
    acknowledged = fill(server, "k", 10_000)
    catch_up(replica, server)
    fill(server, "k", 110_000, start=10_000)
    wait_until(lambda: stat(replica, "replication_held"), "the replica to fill up")

    server("CLIENT", "KILL", "TYPE", "replica")
    wait_until(lambda: full_syncs(server) > 1, "a full sync to begin")
    wait_until(lambda: full_syncs(server) > 2 or replica.is_in_sync(), "that sync to end")
    replica("REPLICAOF", "NO", "ONE")
    assert contents(replica, "k").items() >= acknowledged.items()


def add_many_small_keys(server):
    return {b"%d" % i: fill(server, i, 2000, start=2000 * i) for i in range(200)}


def add_large_values(server, count=140):
    added = dict.fromkeys(members(0, count), random.Random(1).randbytes(14_000_000 // count))
    for member, value in added.items():
        server("SIFT.SET", "k", member, value)
    return {b"k": added}


def add_values_beyond_the_write_buffer(server):
    return add_large_values(server, count=2)


# Each takes a little over half of a small disk.
each_filling = pytest.mark.parametrize(
    "add", [add_many_small_keys, add_large_values, add_values_beyond_the_write_buffer]
)


@each_filling
@pytest.mark.parametrize("lazy", ["no", "yes"])
def test_a_full_sync_gets_the_room_of_the_keys_that_it_replaces(server, new_server, add, lazy):
    replica = new_server(replica_lazy_flush=lazy)
    start_on_a_small_disk(replica, ballast_mb=0)
    expected = add(server)
    follow(replica, server)
    replica("REPLICAOF", "NO", "ONE")
    follow(replica, server)
    assert full_syncs(server) == 2
    assert everything(replica) == expected


@each_filling
def test_replaying_the_append_only_file_gets_the_room_of_deleted_keys(new_server, add):
    server = new_server(appendonly="yes", appendfsync="no", auto_aof_rewrite_percentage=0).start()
    server("DEL", *add(server))
    expected = add(server)
    server.kill()
    shutil.rmtree(server.directory / "siftdb")
    start_on_a_small_disk(server, ballast_mb=0)
    assert everything(server) == expected


def test_a_start_that_does_not_fit_spares_the_keys_that_it_can_reuse(server):
    unchanged = {b"%d" % i: fill(server, i, 10, start=10 * i) for i in range(200)}
    changed = add_large_values(server)
    server("SAVE")
    server("SIFT.ADD", "k", "unsaved")
    server.shut_down("NOSAVE")
    start_on_a_small_disk(server, ballast_mb=0)
    assert stat(server, "keys_out_of_step") == len(changed)
    assert {key: contents(server, key) for key in unchanged} == unchanged


def test_deleting_thousands_of_scattered_keys_frees_a_full_disk(new_server):
    server = new_server()
    start_on_a_small_disk(server)
    stored = {}
    with pytest.raises(redis.ResponseError, match="No space"):
        for i in range(100_000):
            stored[b"%d" % i] = fill(server, i, 5, start=5 * i)
    kept = dict(list(stored.items())[::8])
    assert len(kept) > 1000
    server("DEL", *(stored.keys() - kept.keys()))
    wait_until(lambda: is_accepted(server, "SIFT.ADD", "k", "more"), "writes to resume")
    assert everything(server) == kept | {b"k": {b"more": b""}}


def add_tiny_keys(server):
    server("EVAL", "for i = 0, 239999 do redis.call('SIFT.ADD', i, redis.sha1hex(i)) end", 0)


def take_all_room(ballast):
    with pytest.raises(OSError, match="No space"):
        ballast.write_bytes(bytes(24 << 20))


def write_and_delete_more_than_fits(server):
    with pytest.raises(redis.ResponseError, match="No space"):
        for i in range(1000):
            fill(server, "last", 500, start=500 * i)
    server("DEL", *range(0, 240_000, 2))
    time.sleep(1)  # for the deletions to take what room they can
    assert not is_accepted(server, "SIFT.ADD", "k", "more")


@pytest.mark.parametrize("way_out", ["DEL big", "FLUSHALL SYNC", "FLUSHALL ASYNC"])
def test_deletions_that_do_not_fit_hold_up_none_that_frees_a_full_disk(new_server, way_out):
    server = new_server()
    ballast = start_on_a_small_disk(server, ballast_mb=0)
    fill(server, "big", 100_000)
    add_tiny_keys(server)
    take_all_room(ballast)
    write_and_delete_more_than_fits(server)
    server(*way_out.split())
    wait_until(lambda: is_accepted(server, "SIFT.ADD", "k", "more"), "writes to resume")


def test_flushall_frees_a_full_disk_whose_tables_begin_with_a_key_that_is_gone(new_server):
    server = new_server()
    server.command[server.command.index("write-buffer-mb") + 1] = "64"
    server.start()
    server("SIFT.ADD", "first", "a")
    add_tiny_keys(server)
    server.shut_down("SAVE")
    ballast = start_on_a_small_disk(server, ballast_mb=0)
    fill(server, "last", 20_000, start=1_000_000)
    take_all_room(ballast)
    server("DEL", "first")
    time.sleep(0.3)  # for its tombstone to reach the memtable
    write_and_delete_more_than_fits(server)
    server("FLUSHALL")
    wait_until(lambda: is_accepted(server, "SIFT.ADD", "k", "more"), "writes to resume")


def test_a_replica_notices_a_write_of_its_own_and_syncs_again(server, new_server):
    replica = follow(new_server(replica_read_only="no").start(), server)
    server("SIFT.ADD", "k", "a")
    catch_up(replica, server)
    replica("SIFT.ADD", "k", "own")
    assert acknowledgements(server, ("SIFT.ADD", "k", "b"), ("SIFT.FENCE",), wait_ms=60_000) == 1
    wait_for_old_keys_to_go(replica)
    assert full_syncs(server) == 2
    assert contents(replica, "k") == {b"a": b"", b"b": b""}


def test_a_promoted_replica_names_the_key_that_stops_its_saves(server, new_server):
    replica = follow(new_server(replica_read_only="no", save="3600 1").start(), server)
    server("SIFT.ADD", "bad\n", "a")
    server("SIFT.ADD", "good", "a")
    catch_up(replica, server)
    replica("SIFT.ADD", "bad\n", "own")
    server("CONFIG", "SET", "repl-diskless-sync-delay", 600)  # no sync may mend it
    server("SIFT.ADD", "bad\n", "b")
    wait_until(lambda: stat(replica, "keys_out_of_step") == 1, "the write to be missed")
    replica("REPLICAOF", "NO", "ONE")
    replica("BGSAVE")
    wait_until(lambda: not is_accepted(replica, "SET", "x", "y"), "the save to fail")
    assert r'cannot save the key "bad\n"' in replica.log()

    replica("CONFIG", "SET", "stop-writes-on-bgsave-error", "no")
    assert replica("DEL", "bad\n") == 1
    assert replica("SAVE")
    assert contents(replica, "good") == {b"a": b""}


def flip_a_byte(path, place):
    with path.open("r+b") as file:
        file.seek(place)
        byte = file.read(1)[0]
        file.seek(place)
        file.write(bytes([byte ^ 0xFF]))


def test_damage_is_an_error_and_a_restart_mends_it(server, new_server):
    expected = fill(server, "k", 30_000)
    server.shut_down("SAVE")
    saved = (server.directory / "dump.rdb").read_bytes()
    flip_a_byte(max(table_files(server), key=lambda path: path.stat().st_size), 10_000)
    server.start()
    for verb in ("SIFT.HAS", "SIFT.ADD"):
        with pytest.raises(redis.ResponseError, match=r"\.sst"):
            server(verb, "k", *members(0, 30_000))
    assert stat(server, "damaged") == 1

    with pytest.raises(redis.ResponseError):
        server("SAVE")
    server("BGSAVE")
    assert wait_for_child(server)["rdb_last_bgsave_status"] == "err"
    assert (server.directory / "dump.rdb").read_bytes() == saved
    with pytest.raises(redis.ResponseError, match="Bad data"):
        new_server().start()("RESTORE", "k", 0, server.client.dump("k"))

    server.shut_down("NOSAVE")
    assert contents(server.start(), "k") == expected


@pytest.mark.parametrize("lost", ["*.sst", "MANIFEST*"])
def test_files_that_do_not_open_are_rebuilt(server, lost):
    expected = fill(server, "k", 30_000)
    server.shut_down("SAVE")
    max((server.directory / "siftdb").glob(lost), key=lambda path: path.stat().st_size).unlink()
    assert contents(server.start(), "k") == expected
