"""Sharing between threads, and use after `close`."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import siftdb


@pytest.fixture
def db(tmp_path):
    """With history, so that a feed outlasts the flushes of other threads."""
    with siftdb.open(tmp_path, history_bytes=1 << 30) as opened:
        yield opened


def in_threads(count, job):
    with ThreadPoolExecutor(count) as pool:
        return [each.result() for each in [pool.submit(job) for _ in range(count)]]


def uses_of(db):
    """One call of each kind, on the database and on all that comes from it."""
    db.put_many_if_absent(b"%d" % number for number in range(100))
    family, snapshot, batch = db.family("other"), db.snapshot(), db.batch()
    transaction, feed, keys = db.transaction(), db.changes(db.last_sequence), iter(db)
    inner_keys = iter(transaction)
    next(keys), next(keys)  # so that it has read ahead
    return [
        lambda: b"absent" in db,
        lambda: db[b"1"],
        lambda: db.put_if_absent(b"k"),
        lambda: db.contains_many([]),
        lambda: db.put_many_if_absent([b"a", b"b"]),
        lambda: len(db),
        lambda: db.transact(lambda each: each.put(b"t", each.get(b"t", b""))),
        lambda: db.last_sequence,
        lambda: family.put(b"k", b"v", sync=True),
        lambda: snapshot.get(b"1"),
        lambda: (batch.put(b"k", b"v"), batch.commit()),
        lambda: transaction.get(b"1"),
        lambda: list(transaction.items()),
        lambda: next(inner_keys, None),
        lambda: next(keys, None),
        feed.poll,
        db.snapshot,
        db.transaction,
        db.families,
        db.stats,
        db.flush,
        db.compact,
        db.wait_for_compactions,
    ]


def test_every_use_after_close_raises(db):
    uses = uses_of(db)
    db.close()
    db.close()
    for use in uses:
        with pytest.raises(siftdb.ClosedError, match="the database is closed"):
            use()


@pytest.mark.parametrize("delay", [0, 0.002, 0.02, 0.1])
def test_closing_under_other_threads_makes_each_raise(db, delay):
    def repeat(use):
        with pytest.raises(siftdb.ClosedError):
            while True:
                use()

    uses = uses_of(db)
    with ThreadPoolExecutor(len(uses)) as pool:
        running = [pool.submit(repeat, use) for use in uses]
        threading.Event().wait(delay)
        in_threads(2, db.close)
        for each in running:
            each.result()


def test_closing_wakes_a_feed_that_waits(db):
    threading.Timer(0.05, db.close).start()
    with pytest.raises(siftdb.ClosedError):
        next(db.changes(0, follow=True))


def test_of_racing_threads_one_wins_each_key(db):
    keys = [b"%d" % number for number in range(3000)]
    assert sum(in_threads(4, lambda: sum(map(db.put_if_absent, keys)))) == len(keys)
    popped = in_threads(4, lambda: sum(db.pop(key, None) is not None for key in keys))
    assert sum(popped) == len(keys)


def test_transact_loses_no_update(db):
    def increment(transaction):
        transaction["count"] = str(int(transaction.get("count", b"0")) + 1)

    in_threads(4, lambda: [db.transact(increment) for _ in range(200)])
    assert db["count"] == b"800"


def test_a_shared_batch_loses_no_change(db):
    batch, numbers = db.batch(), iter(range(4000))

    def add_and_commit():
        for number in numbers:
            batch[str(number)] = ""
            batch.commit()

    in_threads(4, add_and_commit)
    assert len(db) == 4000


def test_a_shared_iterator_gives_each_key_once_or_raises(db):
    keys = [b"%06d" % number for number in range(100_000)]
    db.put_many_if_absent(keys)
    shared, taken = iter(db), []

    def take():
        while len(taken) < len(keys):
            try:
                taken.extend(shared)
            except siftdb.StateError as error:
                assert "another thread" in str(error)

    in_threads(4, take)
    assert sorted(taken) == keys


@pytest.mark.parametrize(
    "call",
    [
        "'k' in db",
        "db['k']",
        "db['k'] = 'v'",
        "db.put_if_absent('k')",
        "db.contains_many(['k'])",
        "db.put_many_if_absent(['k'])",
        "batch.commit()",
        "db.sync()",
    ],
)
def test_the_gil_is_released(run_python, call):
    """With no forced switches, a second thread runs only when the first lets go of the GIL."""
    assert "ended" in run_python(f"""
        import sys, threading, siftdb
        db = siftdb.open("db")
        db.put_many_if_absent(["k"])
        batch, ran, go = db.batch(), [], threading.Event()
        sys.setswitchinterval(1000)
        threading.Thread(target=lambda: (go.wait(), ran.append(True))).start()
        go.set()
        while not ran:
            {call}
        print("ended")
    """)
