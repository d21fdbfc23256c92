"""A full disk and damage give errors, and spoil neither an answer nor the server's own files."""

import subprocess
from pathlib import Path

import pytest
import redis
from local_servers import wait_until
from support import catch_up, contents, fill, follow, members, stat, table_files, wait_for_child

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def start_on_a_small_disk(server):
    """Returns a file that takes up most of it. The server's own files are not on it."""
    mount = 'mkdir -p "$0" && mount -t tmpfs -o size=24m tmpfs "$0" && exec "$@"'
    launcher = [*OWN_MOUNTS, "sh", "-c", mount, str(server.directory / "siftdb")]
    if subprocess.run([*launcher, "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("this user may not mount a small disk")
    server.command[:0] = launcher
    server.start()
    ballast = Path(f"/proc/{server.process.pid}/root{server.directory}/siftdb/ballast")
    ballast.write_bytes(bytes(21 << 20))
    return ballast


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


def test_a_full_replica_says_so_and_a_restart_mends_it(server, new_server):
    replica = new_server()
    command = list(replica.command)
    start_on_a_small_disk(replica)
    follow(replica, server)
    expected = fill(server, "k", 250_000)
    catch_up(replica, server)
    with pytest.raises(redis.ResponseError, match="out of step.*No space"):
        replica("SIFT.HAS", "k", "a")
    assert stat(replica, "keys_out_of_step") == 1
    with pytest.raises(redis.ResponseError):
        replica("SAVE")

    replica.shut_down("NOSAVE")
    replica.command = command
    assert contents(follow(replica.start(), server), "k") == expected


def test_a_replica_notices_a_write_of_its_own(server, new_server):
    replica = follow(new_server(replica_read_only="no").start(), server)
    server("SIFT.ADD", "k", "a")
    catch_up(replica, server)
    replica("SIFT.ADD", "k", "own")
    server("SIFT.ADD", "k", "b")
    catch_up(replica, server)
    with pytest.raises(redis.ResponseError, match="out of step"):
        replica("SIFT.COUNT", "k")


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
