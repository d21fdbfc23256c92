"""Ctrl-C, forks and the exit. Each program must end by itself, with nothing on standard error."""

import pytest

# A database whose flush runs a merge function, and so lasts until `release` is set.
HELD_FLUSH = """
import os, signal, threading, siftdb
release = threading.Event()
def hold(key, value, operand):
    os.kill(os.getpid(), signal.SIGINT)
    release.wait()
    return operand
db = siftdb.open("db", merge_operator=siftdb.MergeOperator.from_function("hold", hold))
db["k"] = "old"
db.merge("k", "new")
"""


def test_ctrl_c_leaves_a_call_that_cannot_be_cancelled(run_python):
    program = HELD_FLUSH + (
        "try: db.flush()\n"
        "except KeyboardInterrupt: release.set()\n"
        "db.wait_for_compactions(); print(release.is_set(), db['k'])"
    )
    assert run_python(program) == "True b'new'\n"


@pytest.mark.parametrize(
    "call",
    [
        "db.contains_many(itertools.repeat(b'k'))",
        "db.put_many_if_absent(b'k' for _ in itertools.count())",
        "siftdb.BloomFilter(10).add_many(itertools.repeat(b'k'))",
        "next(db.changes(db.last_sequence, follow=True))",
        "db.transact(lambda each: (each.get('k'), db.put('k', ''), each.put('l', '')))",
        "sum(map(len, map(list, map(iter, itertools.repeat(db)))))",
    ],
)
def test_ctrl_c_stops_an_endless_call(run_python, call):
    assert "usable" in run_python(f"""
        import itertools, signal, siftdb
        db = siftdb.open("db")
        db["k"] = "usable"
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        try:
            {call}
        except KeyboardInterrupt:
            print(db.setdefault("after", "usable"))
    """)


def test_ctrl_c_between_commits_tells_which_keys_were_written(run_python):
    assert "True True" in run_python("""
        import signal, numpy, siftdb
        db = siftdb.open("db")
        keys = numpy.arange(5_000_000, dtype=">u8")
        def interrupt_once_begun(*_):
            if db.last_sequence > 0:
                signal.setitimer(signal.ITIMER_REAL, 0)
                raise KeyboardInterrupt
        signal.signal(signal.SIGALRM, interrupt_once_begun)
        signal.setitimer(signal.ITIMER_REAL, 0.005, 0.005)
        try:
            db.put_many_if_absent(keys)
        except KeyboardInterrupt as stop:
            print(0 < len(stop.flags) < len(keys), stop.flags.sum() == len(db))
    """)


def test_ctrl_c_cancels_a_compaction(run_python):
    """Each step is slowed by a merge function, so the signal comes well before the last."""
    assert "True 200" in run_python("""
        import os, signal, time, siftdb
        merged = set()
        def slow(key, value, operand):
            if not merged:
                os.kill(os.getpid(), signal.SIGINT)
            merged.add(key)
            time.sleep(0.02 * is_slow)
            return value
        operator = siftdb.MergeOperator.from_function("slow", slow)
        db = siftdb.open("db", merge_operator=operator, write_buffer_size=64 << 10)
        for number in range(200):
            db[f"{number:03}"] = os.urandom(2000)
        db.compact()
        for key in db:
            db.merge(key, "")
        is_slow = True
        try:
            db.compact()
        except KeyboardInterrupt:
            is_slow = False
            print(len(merged) < 200, len(db))
    """)


def test_a_forked_worker_raises_and_leaves_the_parent_alone(run_python):
    assert run_python("""
        import gc, multiprocessing, threading, siftdb
        db = siftdb.open("db")
        db["k"] = "v"
        held = [iter(db), db.snapshot(), db.transaction(), db.batch(), db.changes(0)]
        table = siftdb.TableWriter("table")
        def work(_):
            keys, snapshot, transaction, batch, feed = held
            uses = [lambda: "absent" in db, lambda: db.put("l", ""), db.flush, db.compact, db.stats,
                    keys.__next__, snapshot.__len__, transaction.commit, batch.commit, feed.poll,
                    lambda: table.put("k", "")]
            refused = 0
            for use in uses:
                try:
                    use()
                except siftdb.ForkError:
                    refused += 1
            db.close()
            with siftdb.open("db", read_only=True) as own:
                return refused == len(uses) and own["k"] == b"v"
        def write():
            while not stop.is_set():
                db["busy"] = held[2].get("k")
        stop = threading.Event()
        threading.Thread(target=write).start()
        with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
            print(all(pool.map(work, range(6), chunksize=1)))
        stop.set()
        print(db.put_if_absent("l"))
    """).split() == ["True", "True"]


def test_a_forked_child_may_exit_through_a_with_block(run_python):
    assert "0 b'v'" in run_python("""
        import os, sys, siftdb
        with siftdb.open("db") as db, db.snapshot(), db.transaction() as transaction:
            keys = iter(transaction)
            if os.fork() == 0:
                sys.exit()
            status = os.wait()[1]
            transaction["k"] = "v"
        print(status, siftdb.open("db")["k"])
    """)


@pytest.mark.parametrize(
    "use",
    [
        "db.put('k', 'v', sync=True)",
        "db.merge('m', ''), db.get('m'), db.compact()",
        "db.transact(lambda each: (each.merge('m', ''), list(each.items()), time.sleep(0.001)))",
        "next(db.changes(db.last_sequence, follow=True))",
        "siftdb.RibbonFilter(['k'] * 1000)",
        "siftdb.open('late', merge_operator=operator).close()",
    ],
)
def test_the_exit_closes_under_a_daemon_thread(run_python, use):
    run_python(f"""
        import threading, time, siftdb
        operator = siftdb.MergeOperator.from_function("slow", lambda *_: time.sleep(0.001) or "")
        db = siftdb.open("db", merge_operator=operator)
        db.put("unlogged", "saved", skip_log=True)
        def repeat():
            while True:
                try:
                    {use}
                except siftdb.Error:
                    pass
        for _ in range(2):
            threading.Thread(target=repeat, daemon=True).start()
        time.sleep(0.05)
    """)
    assert "saved" in run_python("import siftdb; print(siftdb.open('db')['unlogged'])")


def test_exit_handlers_and_late_destructors(run_python):
    assert run_python("""
        import atexit
        def use():
            try:
                db.flush()
                print("open")
            except siftdb.ClosedError:
                print("closed")
        atexit.register(use)
        import siftdb
        db = siftdb.open("db")
        atexit.register(use)
        class Late:
            def __del__(self, db=db, keys=iter(db), closed=siftdb.ClosedError, print=print):
                try:
                    next(keys)
                except closed:
                    print("closed")
        late = Late()
    """).split() == ["open", "closed", "closed"]


@pytest.mark.parametrize("call", ["db.ingest('absent')", "db.backup('db/MANIFEST')"])
def test_a_failed_call_does_not_keep_the_database(run_python, call):
    assert "reopened" in run_python(f"""
        import contextlib, gc, threading, siftdb
        gc.disable()
        def use():
            db = siftdb.open("db")
            with contextlib.suppress(siftdb.Error):
                {call}
        use()
        for thread in set(threading.enumerate()) - {{threading.current_thread()}}:
            thread.join()
        siftdb.open("db").close()
        print("reopened")
    """)


def test_a_killed_writer_loses_nothing(run_python):
    assert "1000" in run_python("""
        import os, signal, siftdb
        if os.fork() == 0:
            db = siftdb.open("db")
            for number in range(1000):
                db.put_if_absent(str(number))
            os.kill(os.getpid(), signal.SIGKILL)
        os.wait()
        print(len(siftdb.open("db")))
    """)
