"""The server's thread goes on while the disk does not. If it were held, these would time out."""

import os
import socket
import subprocess
import time
from pathlib import Path

import pytest
from local_servers import HOST, wait_until
from model_test import KEYS, Model
from support import Writer, contents, everything, fill, members, stat, wait_for_child


@pytest.fixture
def stickable(new_server, tmp_path):
    library = tmp_path / "stuck_disk.so"
    source = Path(__file__).with_name("stuck_disk.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    server = new_server()
    server.command[:0] = ["env", f"LD_PRELOAD={library}"]
    return server


@pytest.fixture
def server(stickable):
    stickable.command += ["delay-replies", "1"]
    return stickable.start()


def packed(*words):
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%s\r\n" % (len(w), w) for w in words)


def jam(server):
    """Writes to the key "jam" until a reply is held back, and returns the members."""
    (server.directory / "stuck").touch()
    added = []
    while stat(server, "replies_delayed") == 0:
        assert len(added) < 200_000
        batch = members(len(added), len(added) + 500)
        assert server("SIFT.ADD", "jam", *batch) == [1] * 500
        added += batch
    return added


def test_writers_wait_for_a_flush_and_others_do_not(server):
    (server.directory / "stuck").touch()
    with Writer(lambda batch: server("SIFT.ADD", "k", *batch)) as writer:
        wait_until(lambda: server.info("clients")["blocked_clients"] == 1, "the writer to wait")
        assert server("SIFT.HAS", "k", *members(-1, 1)) == [0, 1]
        # A script cannot wait.
        assert server("EVAL", "return redis.call('SIFT.ADD', KEYS[1], 'a')", 1, "other") == [1]
        (server.directory / "stuck").unlink()
        writer.advance()
    assert all(writer.flags)
    assert contents(server, "k").keys() == set(writer.confirmed())
    assert stat(server, "replies_delayed") > 0


def test_a_pipeline_whose_end_comes_late_is_answered(stickable, flavour):
    server = stickable.start()
    (server.directory / "stuck").touch()
    with socket.create_connection((HOST, server.port), timeout=10) as client:
        replies = client.makefile("rb")
        # Enough to press on the write buffers, and too little to fill them.
        while stat(server, "write_buffer_bytes") < 2.65 * 2**20:
            pairs = [word for _ in range(300) for word in (os.urandom(16), b"v" * 200)]
            client.sendall(packed(b"SIFT.SET", b"k", *pairs) + packed(b"PING")[:-3])
            time.sleep(0.05)
            client.sendall(packed(b"PING")[-3:])
            assert [replies.readline(), replies.readline()] == [b":300\r\n", b"+PONG\r\n"]
    assert flavour == "valkey" or stat(server, "replies_delayed") > 0


def test_writes_that_cannot_wait_fill_a_copy_rather_than_memory(new_server):
    server = new_server().start()
    expected = fill(server, "original", 200_000)
    values = {b"%d" % number: os.urandom(1 << 20) for number in range(40)}
    with server.client.pipeline() as together:
        together.execute_command("COPY", "original", "copy")
        for member, value in values.items():
            together.execute_command("SIFT.SET", "copy", member, value)
        together.execute_command("INFO", "siftdb")
        assert together.execute()[-1]["siftdb_disk_bytes"] > 30 << 20
    assert contents(server, "copy") == expected | values


def test_a_copy_takes_writes_before_it_is_filled(server):
    def at_once(*words):
        """Within `MULTI`, whose replies are never held back."""
        return server.client.pipeline().execute_command(*words).execute()[0]

    model = Model(at_once, seed=3)
    for step in (model.set, model.add, model.add):
        step(b"original")
    model.keys[b"jam"] = dict.fromkeys(jam(server), (b"", False))

    def copy(source, target):
        if source != target:
            assert server("COPY", source, target, "REPLACE")
            model.keys[target] = dict(model.keys[source])

    def copy_another(key):
        copy(model.rng.choice(KEYS), key)

    def change(steps):
        for _ in range(steps):
            kinds = [model.add, model.set, model.delete, model.read, model.read, copy_another]
            model.rng.choice(kinds)(model.rng.choice(KEYS))
        model.check(server)

    for key in KEYS:
        copy(b"original", key)
    change(150)
    saved = everything(server)
    server("CONFIG", "SET", "rdb-key-save-delay", 30_000)
    server("BGSAVE")
    change(50)
    assert wait_for_child(server)["rdb_last_bgsave_status"] == "ok"
    assert stat(server, "copies_pending") >= len(KEYS)
    pages = [server("SIFT.SCAN", KEYS[0], 0, "COUNT", 7, "NOVALUES")]
    while pages[-1][0] != b"0":
        pages.append(server("SIFT.SCAN", KEYS[0], pages[-1][0], "COUNT", 7, "NOVALUES"))
    assert [member for _, page in pages for member in page] == sorted(model.keys[KEYS[0]])

    (server.directory / "stuck").unlink()
    change(50)
    wait_until(lambda: stat(server, "copies_pending") == 0, "the copies")
    model.check(server)
    server.kill()
    assert everything(server.start()) == saved
