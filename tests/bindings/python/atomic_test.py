"""Batches, snapshots and transactions."""

from collections.abc import MutableMapping
from datetime import UTC, datetime

import pytest
import siftdb


def test_a_batch_is_written_at_the_end_of_its_block(db):
    hits = db.family("hits", merge_operator=siftdb.MergeOperator.counter())
    db.update(a="", b="", c="")
    with db.batch(sync=True) as batch:
        del batch["a"]
        batch.delete_range("b", "c")
        batch["d"] = "4"
        batch.put("expired", "", deadline=datetime(2000, 1, 1, tzinfo=UTC))
        batch.family(hits).merge("k", "2")
        assert len(batch) == 5 and "a" in db
    assert (db, hits) == ({b"c": b"", b"d": b"4"}, {b"k": b"2"})
    with pytest.raises(siftdb.ClosedError):
        batch["late"] = ""


def test_an_exception_discards_a_batch(db):
    with pytest.raises(TypeError), db.batch() as batch:
        batch["k"] = "v"
        batch[5] = "v"
    assert not db


def test_a_commit_empties_a_batch_unless_it_fails(db):
    batch = db.batch()
    batch["a"] = ""
    batch.commit()
    batch["b"] = ""
    batch.merge("c", "")
    with pytest.raises(siftdb.StateError, match="merge operator"):
        batch.commit()
    assert len(batch) == 2 and list(db) == [b"a"]
    batch.clear()
    assert len(batch) == 0


def test_a_snapshot_is_one_moment_of_all_families(db):
    other = db.family("other")
    db["k"] = other["k"] = "old"
    with db.snapshot() as snapshot:
        assert snapshot.sequence == db.last_sequence
        db.clear()
        other["k"] = "new"
        db.compact()
        then = snapshot.family(other)
        assert snapshot == then == {b"k": b"old"}
        assert "k" in snapshot and snapshot.contains_many(["k", "z"]) == [True, False]
        assert not isinstance(snapshot, MutableMapping)
        with pytest.raises(TypeError):
            snapshot["k"] = "v"
    for closed in (snapshot, then):
        with pytest.raises(siftdb.ClosedError, match="snapshot"):
            closed.get("k")


@pytest.mark.parametrize("begin", ["batch", "snapshot", "transaction"])
def test_a_family_must_be_of_the_same_database(db, tmp_path, begin):
    with siftdb.open(tmp_path / "other") as other, getattr(db, begin)() as begun:
        with pytest.raises(siftdb.InvalidArgumentError, match="another database"):
            begun.family(other).put("k", "v")
        with pytest.raises(TypeError, match=r"db\.family\(name\)"):
            begun.family("default")


def test_a_transaction_sees_its_own_writes_and_commits_them_together(db):
    log = db.family("log", merge_operator=siftdb.MergeOperator.append())
    db.update(a="1", b="2")
    with db.transaction() as transaction:
        transaction["c"] = transaction.pop("a")
        transaction.family(log).merge("moves", "a")
        assert list(transaction.items(reverse=True)) == [(b"c", b"1"), (b"b", b"2")]
        assert "a" in db and not log
    assert (db, log) == ({b"b": b"2", b"c": b"1"}, {b"moves": b"a"})
    with pytest.raises(siftdb.StateError, match="ended"):
        transaction["late"] = ""


def test_an_exception_or_abort_abandons_a_transaction(db):
    with pytest.raises(KeyError), db.transaction() as transaction:
        transaction["k"] = "v"
        del transaction["absent"]
    with db.transaction() as transaction:
        transaction["k"] = "v"
        transaction.abort()
    assert not db


def test_a_conflict_raises_and_writes_nothing(db):
    with pytest.raises(siftdb.ConflictError), db.transaction() as transaction:
        transaction["copy"] = transaction.get("k", "none")
        db["k"] = "v"
    assert db == {b"k": b"v"}


def test_a_loop_conflicts_only_on_the_keys_that_it_has_taken(db):
    db.put_many_if_absent(["a", "b", "c", "d"])
    with db.transaction() as transaction:
        keys = iter(transaction)
        transaction["first two"] = next(keys) + next(keys)
        db["c"] = "changed"
    assert db["first two"] == b"ab"


def test_transact_runs_again_and_returns_the_last_result(db):
    attempts = []

    def body(transaction):
        attempts.append(transaction)
        transaction["copy"] = value = transaction.get("k", b"none")
        if len(attempts) < 3:
            db["k"] = str(len(attempts))
        return value

    assert db.transact(body) == db["copy"] == b"2"
    for kept in attempts:
        with pytest.raises(siftdb.StateError, match="ended"):
            kept.get("k")


@pytest.mark.parametrize("error", [LookupError, KeyboardInterrupt, siftdb.ConflictError])
def test_an_exception_from_the_body_comes_through(db, error):
    def body(transaction):
        transaction["k"] = "v"
        raise error("mine")

    with pytest.raises(error, match="mine"):
        db.transact(body)
    assert not db


def test_closing_the_database_in_the_body_raises(db):
    with pytest.raises(siftdb.ClosedError):
        db.transact(lambda transaction: db.close())
