"""Tables to ingest, checkpoints, backups and the change feed."""

import threading
from datetime import UTC, datetime, timedelta

import pytest
import siftdb
from siftdb import Mutation


def test_a_table_is_written_read_and_ingested(db, tmp_path):
    path = tmp_path / "table.sst"
    items = [(b"%05d" % number, bytes(100)) for number in range(20_000)]
    with siftdb.TableWriter(path, compression="zstd") as writer:
        for key, value in items:
            writer[key] = value
        with pytest.raises(siftdb.InvalidArgumentError):
            writer["0"] = "out of order"
        writer.delete("old")
        assert writer.size_bytes > 0 and not path.exists()
    with siftdb.TableReader(path) as reader:
        assert list(reader.items()) == items and list(reader.items(prefix="0000")) == items[:10]
        assert "00007" in reader and reader.get("old") is None
    with pytest.raises(siftdb.ClosedError):
        reader.get("00007")
    db["old"] = ""
    db.ingest([path])
    db.family("linked").ingest(path, link=True)
    assert db == dict(items) == db.family("linked")


def test_an_exception_leaves_no_table(tmp_path):
    with pytest.raises(TypeError), siftdb.TableWriter(tmp_path / "table.sst") as writer:
        writer["k"] = "v"
        writer["l"] = None
    assert list(tmp_path.iterdir()) == []


def test_a_checkpoint_is_a_database_of_its_own(db, tmp_path):
    db["k"] = "1"
    assert db.checkpoint(tmp_path / "copy") == db.last_sequence
    db["k"] = "2"
    with siftdb.open(tmp_path / "copy") as copy:
        assert copy == {b"k": b"1"}


def test_backups_are_listed_restored_pruned_and_verified(db, tmp_path):
    folder, steps = tmp_path / "backups", []
    for version in "12":
        db["version"] = version
        db.flush()
        info = db.backup(folder, progress=lambda done, total: steps.append(total))
    backups = siftdb.Backups(folder)
    assert backups.list()[-1] == info and steps[-1] > 0
    assert (info.id, info.sequence, info.damage) == (2, db.last_sequence, None)
    assert abs(info.time - datetime.now(UTC)) < timedelta(hours=1)
    for name, which, version in [("first", 1, b"1"), ("last", None, b"2")]:
        backups.restore(tmp_path / name, which)
        with siftdb.open(tmp_path / name) as restored:
            assert restored["version"] == version
    with pytest.raises(siftdb.ExistsError):
        backups.restore(db.path)
    backups.prune(keep=1)
    backups.verify()
    assert backups.list() == [info]
    for file in folder.glob("*.data"):
        file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(siftdb.CorruptionError):
        backups.verify()


def test_the_feed_tells_of_each_commit_once(db):
    deadline = datetime(2100, 1, 1, tzinfo=UTC)
    feed = db.changes(since=0)
    hits = db.family("hits", merge_operator=siftdb.MergeOperator.counter())
    with db.batch() as batch:
        batch.put("a", "1", deadline=deadline)
        batch.delete("b")
        batch.delete_range("c", "d")
        batch.family(hits).merge("e", "5")
    created, written = feed
    assert (created.kind, created.family) == ("create_family", "hits")
    assert (written.kind, written.sequence) == ("batch", db.last_sequence)
    assert written.mutations == (
        Mutation("put", "default", b"a", b"1", deadline),
        Mutation("delete", "default", b"b", b""),
        Mutation("delete_range", "default", b"c", b"d"),
        Mutation("merge", "hits", b"e", b"5"),
    )
    assert feed.poll(timedelta(milliseconds=1)) is None
    assert list(db.changes(created.sequence)) == [written]
    db.drop_family("hits")
    assert [event.kind for event in feed] == ["drop_family"]


def test_the_feed_names_what_it_has_no_contents_for(tmp_path):
    with siftdb.TableWriter(tmp_path / "table") as writer:
        writer["k"] = "v"
    with siftdb.open(tmp_path / "db", history_age=timedelta(days=1)) as db:
        db.ingest(tmp_path / "table")
        db.put("k", "", skip_log=True)
        db["l"] = ""
        kinds = [event.kind for event in db.changes(db.oldest_sequence)]
    assert kinds == ["ingest", "unlogged", "batch"]


def test_a_following_feed_waits_for_a_writer(db):
    writer = threading.Timer(0.1, db.put, ["k", "v"])
    with db.changes(0, follow=True) as feed:
        writer.start()
        assert next(feed).mutations[0].key == b"k"
    writer.join()
    with pytest.raises(siftdb.ClosedError):
        next(feed)


def test_history_that_is_not_there_is_refused(db):
    with pytest.raises(siftdb.HistoryError):
        db.changes(db.last_sequence + 1000)
    with pytest.raises(ValueError, match="since"):
        db.changes(-1)
