"""Opening, options, families, lifetimes, merging and stats."""

import dataclasses
import os
import pathlib
import re
import time
from datetime import UTC, datetime, timedelta

import pytest
import siftdb


@pytest.mark.parametrize("kind", [str, os.fsencode, pathlib.Path])
def test_any_kind_of_path_reopens_the_same_data(tmp_path, kind):
    path = tmp_path / os.fsdecode(b"caf\xc3\xa9 \xff")
    with siftdb.open(kind(path)) as db:
        db[b"k"] = b"v"
    assert db.closed and db.path == path and "closed" in repr(db)
    with siftdb.open(path, create_if_missing=False) as db:
        assert db == {b"k": b"v"}
    siftdb.destroy(kind(path))
    assert not path.exists()


def test_the_last_reference_closes_it(tmp_path):
    family = siftdb.open(tmp_path).family("kept")
    family.put(b"k", b"v", skip_log=True)
    del family
    with siftdb.open(tmp_path) as db:
        assert db.family("kept") == {b"k": b"v"}


def test_each_cause_has_its_exception(db, tmp_path):
    with pytest.raises(siftdb.LockedError):
        siftdb.open(db.path)
    with pytest.raises(siftdb.StateError, match="missing"):
        siftdb.open(tmp_path / "missing", create_if_missing=False)
    with pytest.raises(siftdb.InvalidArgumentError, match="zero byte"):
        siftdb.open(tmp_path / "a\0b")
    with pytest.raises(siftdb.InvalidArgumentError, match="65537"):
        db[bytes(65537)] = b""
    db.close()
    with pytest.raises(FileExistsError):
        siftdb.open(db.path, error_if_exists=True)


def test_damage_ends_a_loop_with_an_error_after_the_sound_rows(tmp_path):
    keys = [b"%06d" % number for number in range(20_000)]
    with siftdb.open(tmp_path, compression="none") as db:
        db.put_many_if_absent(keys, [bytes(100)] * len(keys))
        db.flush()
    (table,) = tmp_path.glob("*.sst")
    with table.open("r+b") as file:
        file.seek(table.stat().st_size // 2)
        file.write(b"damage")
    read = []
    with siftdb.open(tmp_path) as db, pytest.raises(siftdb.CorruptionError, match=table.name):
        read.extend(iter(db))
    assert len(read) > 9000 and read == keys[: len(read)]


def test_a_disk_that_refuses_a_write_is_an_os_error(run_python):
    assert (
        run_python("""
        import resource, siftdb
        db = siftdb.open("db", map_log=False)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
        try:
            db[b"k"] = bytes(2000)
        except OSError as error:
            print(type(error) is type(db.stats().write_error), isinstance(error, siftdb.Error))
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        db.resume()
        print(db.put_if_absent(b"next"))
    """).split()
        == ["True"] * 3
    )


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"readonly": True}, TypeError, "did you mean 'read_only'"),
        ({"time_to_live": 60}, TypeError, "time_to_live must be a timedelta, not int"),
        ({"time_to_live": timedelta(-1)}, ValueError, "time.to.live"),
        ({"compression": "gzip"}, ValueError, "compression must be one of 'none', .* not 'gzip'"),
        ({"block_cache_size": -1}, ValueError, "block_cache_size must be a whole number"),
        ({"write_buffer_size": 1}, ValueError, "write_buffer_size"),
        ({"read_only": "no"}, ValueError, "read_only must be True or False"),
        ({"prefix_delimiter": "::"}, ValueError, "one byte"),
        ({"merge_operator": None}, ValueError, "a MergeOperator"),
        ({"memory_budget": 1 << 30}, ValueError, "a MemoryBudget"),
    ],
)
def test_a_bad_option_is_named_and_creates_nothing(tmp_path, options, error, cause):
    with pytest.raises(error, match=cause):
        siftdb.open(tmp_path / "db", **options)
    assert not (tmp_path / "db").exists()


def test_every_option_reaches_the_engine(tmp_path):
    for name in siftdb.Options.__annotations__:
        with pytest.raises((TypeError, ValueError), match=name):
            siftdb.open(tmp_path / "db", **{name: object()})


def test_families(db):
    users = db.create_family("users", compression="zstd")
    users[b"k"] = b"user"
    assert not db and db.family("users") == {b"k": b"user"}
    assert (db.name, users.name, db.families()) == ("default", "users", ["default", "users"])
    with pytest.raises(siftdb.ExistsError):
        db.create_family("users")
    db.drop_family("users")
    with pytest.raises(siftdb.StateError, match="dropped"):
        users.get(b"k")
    with pytest.raises(siftdb.StateError, match="users"):
        db.family("users", create=False)


def test_lifetimes_and_that_a_stored_option_stays(tmp_path):
    with siftdb.open(tmp_path, time_to_live=timedelta(microseconds=1)):
        pass
    with siftdb.open(tmp_path) as db:
        db[b"brief"] = b""
        db.put(b"forever", b"", time_to_live=siftdb.FOREVER)
        db.put_if_absent(b"hour", time_to_live=timedelta(hours=1))
        db.put(b"past", b"", deadline=datetime.now(UTC) - timedelta(seconds=1))
        db.put(b"far", b"", deadline=datetime.max.replace(tzinfo=UTC))
        with pytest.raises(ValueError, match="time zone"):
            db.put(b"naive", b"", deadline=datetime.fromisoformat("2100-01-01"))
        with pytest.raises(TypeError, match="'ttl'.*time_to_live"):
            db.put(b"misspelt", b"", ttl=timedelta(1))
        time.sleep(0.005)
        assert list(db) == [b"far", b"forever", b"hour"]


def test_built_in_merge_operators(db):
    hits = db.family("hits", merge_operator=siftdb.MergeOperator.counter())
    tags = db.family("tags", merge_operator=siftdb.MergeOperator.append(","))
    for operand in ("5", "-2"):
        hits.merge(b"k", operand)
        tags.merge(b"k", operand)
    assert (hits[b"k"], tags[b"k"]) == (b"3", b"5,-2")
    with pytest.raises(siftdb.StateError, match="merge operator"):
        db.merge(b"k", b"1")


def test_a_merge_function_runs_in_reads_and_in_the_background(db):
    def greatest(key, value, operand):
        return str(max(int(value or 0), int(operand)))

    peaks = db.family("peaks", merge_operator=siftdb.MergeOperator.from_function("max", greatest))
    for key, operand in [("a", "3"), ("a", "12"), ("a", "7"), ("bad", "x")]:
        peaks.merge(key, operand)
    for _ in range(2):
        assert peaks["a"] == b"12"
        with pytest.raises(siftdb.MergeError, match="invalid literal"):
            peaks.get("bad")
        db.compact()


def test_a_merge_function_may_not_use_a_database(db):
    operator = siftdb.MergeOperator.from_function("nosy", lambda *_: db.flush())
    nosy = db.family("nosy", merge_operator=operator)
    nosy.merge("k", "")
    with pytest.raises(siftdb.MergeError, match="may not use a database"):
        nosy.get("k")


def test_a_reader_follows_on_refresh(db):
    with siftdb.open(db.path, read_only=True) as reader:
        db[b"k"] = b"v"
        assert not reader
        reader.refresh()
        assert reader == db


def test_stats_count_what_the_filters_save(tmp_path):
    with siftdb.open(tmp_path, memory_budget=siftdb.MemoryBudget(32 << 20)) as db:
        db.put_many_if_absent(str(number) for number in range(0, 4000, 2))
        db.sync()
        db.flush()
        db.rebuild_filters(filter_false_positive_rate=0.0001, filter_kind="ribbon")
        db.wait_for_compactions()
        assert not any(str(number) in db for number in range(1, 4000, 2))
        stats = db.stats()
        assert stats.filter_negatives > 1990 and stats.memory_budget_bytes == 32 << 20
        assert stats.write_error is None and stats.stall_time == timedelta()
        assert sum(level.keys for level in stats.levels) == db.approximate_size().keys == 2000
        assert db.family("empty").stats().tables == 0
        assert 'siftdb_flushes_total{database="seen"} 1' in siftdb.to_prometheus({"seen": db})


def test_stats_have_every_field_of_the_header():
    header = (pathlib.Path(__file__).parents[3] / "include/siftdb/stats.h").read_text()
    body = re.search(r"(?s)struct Stats \{(.*?)\n\};", header)[1]
    fields = re.findall(r"(?m)^  [\w:<>]+ (\w+)", body)
    assert {field.name for field in dataclasses.fields(siftdb.Stats)} == set(fields)
