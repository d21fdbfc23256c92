"""`ClusterSet` on three primaries with a replica each, while the cluster changes under it."""

import contextlib
import os
import re
import signal
import socket
import subprocess
from datetime import timedelta

import pytest
import redis
from local_servers import HOST, wait_until
from support import (
    ROOT,
    ClusterSet,
    UnconfirmedError,
    Writer,
    catch_up,
    contents,
    fill,
    members,
    start_on_a_small_disk,
    stat,
)

KEY_COUNT = 32


def held_by(nodes):
    """Every member that the nodes have, as often as they have it."""
    found = []
    for node in nodes:
        # One connection, so that READONLY lasts.
        node.client = redis.Redis(HOST, node.port, single_connection_client=True)
        node("READONLY")
        for key in node("KEYS", "seen:[0-9]*"):
            found += contents(node, key)
    return sorted(found)


def slots_of(node):
    return sorted({node("CLUSTER", "KEYSLOT", key) for key in node("KEYS", "seen:*")})


def move_slot(cluster, slot, source, target, writer):
    source_id, target_id = source("CLUSTER", "MYID"), target("CLUSTER", "MYID")
    target("CLUSTER", "SETSLOT", slot, "IMPORTING", source_id)
    source("CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
    keys = source("CLUSTER", "GETKEYSINSLOT", slot, 100)
    source("MIGRATE", HOST, target.port, "", 0, 30_000, "KEYS", *keys)
    writer.advance(2)  # these are sent on with ASK
    for node in dict.fromkeys([target, source, *cluster.primaries]):
        node("CLUSTER", "SETSLOT", slot, "NODE", target_id)


def move_slots_atomically(slots, source, target):
    ranges = [end for slot in slots for end in (slot, slot)]
    source("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", *ranges, "NODE", target("CLUSTER", "MYID"))

    def state():
        job = source("CLUSTER", "GETSLOTMIGRATIONS")[0]
        return job[job.index(b"state") + 1]

    wait_until(lambda: state() in (b"success", b"failed"), "the migration")
    return state()


def test_the_class(cluster):
    seen = ClusterSet(cluster.connect(), "seen", key_count=KEY_COUNT)
    assert seen.put_many_if_absent(["é", b"b", "é".encode(), b""]) == [True, True, False, True]
    assert seen.put_many_if_absent([]) == []
    assert (
        seen.put_many_if_absent(iter(members(0, 50_000) * 2)) == [True] * 50_000 + [False] * 50_000
    )
    assert all(node("DBSIZE") > 0 for node in cluster.primaries)

    other = ClusterSet(cluster.connect(), "seen")
    assert other.contains_many([b"b", b"c", "é", b"b"]) == [True, False, True, True]
    assert other.delete_many([b"b", b"c"]) == [True, False]
    assert other.put_if_absent("brief", time_to_live=timedelta(milliseconds=50))
    wait_until(lambda: "brief" not in seen, "the member to expire")
    assert (other.key_count, other.count()) == (KEY_COUNT, 50_002)

    with pytest.raises(ValueError, match="over 32 keys, not 64"):
        ClusterSet(cluster.connect(), "seen", key_count=64)
    cluster.connect().set("odd:layout", "md5 8")
    with pytest.raises(ValueError, match="md5 8"):
        ClusterSet(cluster.connect(), "odd")
    with pytest.raises(redis.ResponseError, match="over the limit"):
        seen.put_if_absent(bytes(70_000))
    with pytest.raises(TypeError, match="many keys"):
        seen.contains_many("one")

    # Not even a member that is already there is confirmed while no replica has it.
    impatient = ClusterSet(cluster.connect(), "seen", timeout=0)
    impatient.put_if_absent("first")
    for replica in cluster.replicas:
        replica.process.send_signal(signal.SIGSTOP)
    assert ClusterSet(seen._router.client, "seen", replicas=0).put_if_absent("alone")
    with pytest.raises(UnconfirmedError, match="0 of 1 replicas"):
        impatient.put_if_absent("alone")


@pytest.mark.parametrize("kind", ["classic", "atomic"])
def test_moving_slots_and_adding_a_node_during_writes(request, flavour, kind):
    if (flavour, kind) == ("redis", "atomic"):
        pytest.skip("only Valkey moves slots atomically")
    cluster = request.getfixturevalue("cluster")
    seen = ClusterSet(cluster.connect(), "seen", key_count=KEY_COUNT)
    older = members(-150_000, 0)  # so that a key has several chunks
    seen.put_many_if_absent(older)
    first, second, third = cluster.primaries
    with Writer(seen.put_many_if_absent) as writer:
        newcomer = cluster.add_node()
        for source, target in ((first, second), (third, newcomer)):
            slots = slots_of(source)[:3]
            if kind == "atomic":
                assert move_slots_atomically(slots, source, target) == b"success", source.log()
            else:
                for slot in slots:
                    move_slot(cluster, slot, source, target, writer)
            writer.advance()
            assert set(slots) <= set(slots_of(target)) - set(slots_of(source))

    expected = sorted(older + writer.confirmed())
    assert all(writer.flags)
    assert held_by([*cluster.primaries, newcomer]) == expected
    for replica, primary in zip(cluster.replicas, cluster.primaries, strict=True):
        catch_up(replica, primary)
    assert held_by([*cluster.replicas, newcomer]) == expected


def test_a_planned_failover_is_no_error(pair):
    seen = ClusterSet(pair.connect(), "seen", key_count=KEY_COUNT)
    assert seen.put_if_absent("before")
    heir = pair.replicas[0]
    heir("CLUSTER", "FAILOVER")
    wait_until(pair.primaries[0].is_in_sync, "the old primary to follow")
    assert seen.put_many_if_absent(["before", "after"]) == [False, True]


def test_an_answer_counts_though_its_confirmation_is_cut_off(pair, monkeypatch):
    seen = ClusterSet(pair.connect(), "seen", key_count=KEY_COUNT)
    execute, failures = redis.client.Pipeline.execute, [redis.ConnectionError()]

    def fail_once(pipeline, **options):
        if pipeline.command_stack[0][0][0] == "SIFT.FENCE" and failures:
            raise failures.pop()
        return execute(pipeline, **options)

    monkeypatch.setattr(redis.client.Pipeline, "execute", fail_once)
    assert seen.put_if_absent("new") and not failures


def test_killing_a_primary_loses_no_confirmed_member(cluster):
    seen = ClusterSet(cluster.connect(), "seen", key_count=KEY_COUNT)
    victim, heir = cluster.primaries[0], cluster.replicas[0]
    with Writer(seen.put_many_if_absent) as writer:
        writer.advance(50)
        victim.kill()
        wait_until(lambda: heir.info("replication")["role"] == "master", "the failover")
        writer.advance()
        wait_until(victim.start().is_in_sync, "the old primary to follow")
        writer.advance()

    expected = sorted(writer.confirmed())
    # Only the batch whose reply died with the primary may report its own members as old.
    assert len({i // Writer.BATCH for i, flag in enumerate(writer.flags) if not flag}) <= 1
    assert all(seen.contains_many(expected))
    assert not any(seen.contains_many(members(len(expected), len(expected) + 1000)))
    catch_up(victim, heir)
    for node in (heir, victim):
        assert held_by([node, *cluster.primaries[1:]]) == expected


def client_without_timeout(node, from_url):
    if from_url:
        return redis.RedisCluster.from_url(f"redis://{HOST}:{node.port}")
    return redis.RedisCluster(HOST, node.port)


@pytest.mark.parametrize("from_url", [False, True])
def test_a_primary_that_falls_silent_is_given_up(cluster, from_url):
    with client_without_timeout(cluster.primaries[1], from_url) as client:
        seen = ClusterSet(client, "seen", key_count=KEY_COUNT, timeout=20)
        assert all(seen.put_many_if_absent(members(0, 200)))
        cluster.primaries[0].process.send_signal(signal.SIGSTOP)
        assert seen.put_many_if_absent(members(0, 400)) == [False] * 200 + [True] * 200
        assert client.get_connection_kwargs().get("socket_timeout") is None


@pytest.mark.parametrize("from_url", [False, True])
def test_a_dropped_set_closes_its_own_connections_and_no_others(pair, from_url):
    primary = pair.primaries[0]

    def connections():
        return {each["id"] for each in primary.client.client_list("normal")}

    with client_without_timeout(primary, from_url) as client:
        client.get("k")
        before = connections()
        seen = ClusterSet(client, "seen", key_count=KEY_COUNT)
        assert seen.put_if_absent("a")
        assert connections() > before
        del seen
        wait_until(lambda: connections() == before, "the connections to close", seconds=10)


def test_a_full_replica_confirms_nothing_and_keeps_what_it_did_confirm(pair):
    victim, heir = pair.primaries[0], pair.replicas[0]
    heir.shut_down("NOSAVE")
    start_on_a_small_disk(heir)
    wait_until(heir.is_in_sync, "the replica")
    ClusterSet(pair.connect(), "seen", key_count=KEY_COUNT, replicas=1)
    seen = ClusterSet(pair.connect(), "seen", replicas=1, timeout=0)
    count = 0
    while count < 1_000_000 and not stat(heir, "replication_held"):
        with contextlib.suppress(UnconfirmedError):  # a busy machine may be late, too
            seen.put_many_if_absent(members(count, count + 10_000))
            count += 10_000
    with pytest.raises(UnconfirmedError, match="0 of 1 replicas"):
        seen.put_many_if_absent(members(count, count + 10_000))

    victim.kill()
    heir("CLUSTER", "FAILOVER", "TAKEOVER")
    wait_until(lambda: heir.info("replication")["role"] == "master", "the failover")
    assert count > 0 and all(ClusterSet(pair.connect(), "seen").contains_many(members(0, count)))


def test_a_slot_stays_where_it_is_if_its_new_node_is_full(pair, flavour):
    source, target = pair.primaries[0], pair.add_node()
    target.shut_down("NOSAVE")
    start_on_a_small_disk(target)
    wait_until(lambda: b"cluster_state:ok" in target("CLUSTER", "INFO"), "the node")
    expected = fill(source, "k", 120_000)
    slot = source("CLUSTER", "KEYSLOT", "k")
    if flavour == "valkey":
        assert move_slots_atomically([slot], source, target) == b"failed"
    else:
        target("CLUSTER", "SETSLOT", slot, "IMPORTING", source("CLUSTER", "MYID"))
        with pytest.raises(redis.ResponseError, match="Bad data"):
            source("MIGRATE", HOST, target.port, "k", 0, 30_000)
    assert contents(source, "k") == expected


def test_the_demonstration(tmp_path):
    file = tmp_path / "lines.txt"
    file.write_bytes("\ufeffb\r\na\n\nb\né\r\n \na\r\nc".encode())
    command = [ROOT / "tools/cluster_demo.sh", file, os.environ["SIFTDB_VALKEY_MODULE"]]
    result = subprocess.run(command, capture_output=True, timeout=120, check=True)
    assert result.stdout.decode() == "b\na\né\nc\n"
    assert b"4 of 6 lines" in result.stderr
    for port in re.findall(rb"\d{5}", result.stderr):
        pytest.raises(ConnectionRefusedError, socket.create_connection, (HOST, int(port)))


def test_the_demonstration_refuses_what_is_not_utf8():
    command = [ROOT / "tools/cluster_demo.sh", "-", os.environ["SIFTDB_VALKEY_MODULE"]]
    text = "a\nb\n".encode("utf-16-le")
    result = subprocess.run(command, input=text, capture_output=True, timeout=120, check=False)
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"must be UTF-8 text: line 1" in result.stderr
