"""The batched calls, with iterables and with NumPy's arrays."""

import tracemalloc

import numpy as np
import pytest
import siftdb

DIGESTS = [b"ab\0\0", b"\0\0\0\0", b"abc\0", b"ab\0\0", b"abcd"]
ROWS = np.frombuffer(b"".join(DIGESTS), np.uint8).reshape(-1, 4)


@pytest.mark.parametrize("kind", [list, tuple, iter, lambda keys: (key for key in keys)])
def test_any_iterable_gets_a_flag_for_each_key(db, kind):
    db[b"old"] = b"kept"
    keys = [b"new", "old", bytearray(b"new"), b""]
    assert db.contains_many(kind(keys)) == [False, True, False, False]
    assert db.put_many_if_absent(kind(keys), kind(list("1234"))) == [True, False, False, True]
    assert db.get_many(kind([*keys, b"z"])) == [b"1", b"kept", b"1", b"4", None]
    assert db.contains_many(kind([])) == db.put_many_if_absent(kind([])) == []


def test_a_generator_may_refill_one_buffer(db):
    def refilled(buffer):
        for buffer[0] in b"abc":
            yield buffer

    assert db.put_many_if_absent(refilled(bytearray(1))) == [True] * 3
    assert list(db) == [b"a", b"b", b"c"]


@pytest.mark.parametrize(
    "array",
    [
        np.array(DIGESTS, "S4"),
        np.array(DIGESTS, "V4"),
        ROWS,
        np.asfortranarray(ROWS),
        ROWS.view("<u4").ravel(),
        np.repeat(np.array(DIGESTS, "S4"), 2)[::2],
        np.array(DIGESTS[::-1], "S4")[::-1],
        np.array(DIGESTS, object),
    ],
)
def test_an_array_keeps_the_trailing_zeros_of_its_keys(db, array):
    db[b"ab"] = b""
    flags = db.put_many_if_absent(array)
    assert flags.dtype == bool and flags.tolist() == [True, True, True, False, True]
    assert set(db) == {b"ab", *DIGESTS}
    assert db.contains_many(array).all() and len(db.contains_many(array[:0])) == 0


def test_an_array_of_text_is_taken_as_utf_8(db):
    db.put_many_if_absent(np.array(["é", "long"]))
    assert list(db) == [b"long", "é".encode()]


def test_an_array_is_not_copied(db):
    digests = np.random.default_rng(1).integers(256, size=(60_000, 32), dtype=np.uint8)
    tracemalloc.start()
    try:
        assert db.put_many_if_absent(digests).all() and db.contains_many(digests).all()
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < digests.nbytes / 8


@pytest.mark.parametrize("kind", [np.array, list, iter])
def test_the_first_of_equal_keys_wins_across_chunks(db, kind):
    keys = [b"%06d" % (number % 100_000) for number in range(140_000)]
    values = [b"%06d" % number for number in range(140_000)]
    assert (
        list(db.put_many_if_absent(kind(keys), kind(values))) == [True] * 100_000 + [False] * 40_000
    )
    assert db.get_many(kind(keys)) == keys


@pytest.mark.parametrize(
    ("keys", "values", "error", "cause"),
    [
        (b"one", None, TypeError, "got one bytes"),
        ("one", None, TypeError, "got one str"),
        (7, None, TypeError, "not iterable"),
        (np.zeros(3), None, TypeError, "float64"),
        (np.zeros(32, np.uint8), None, TypeError, r"uint8 and shape \(32,\)"),
        ([b"k"] * 70_000 + [None], None, TypeError, "not NoneType"),
        ([b"k"] * 70_000 + [bytes(65537)], None, ValueError, "key of 65537 bytes"),
        ([b"a", b"b"], [b"1"], ValueError, "2 keys, but 1 values"),
        ([b"a"], [], ValueError, "1 keys, but 0 values"),
        ([b"a"], [1], TypeError, "a value must be"),
    ],
    ids=range(10),
)
def test_bad_input_is_named_and_nothing_is_written(db, keys, values, error, cause):
    with pytest.raises(error, match=cause):
        db.put_many_if_absent(keys, values)
    assert not db


def test_a_failing_generator_writes_nothing(db):
    with pytest.raises(ZeroDivisionError):
        db.put_many_if_absent(b"%f" % (1 / number) for number in range(70_000, -1, -1))
    assert not db


def test_a_refused_write_has_no_flags(db):
    with siftdb.open(db.path, read_only=True) as reader, pytest.raises(siftdb.StateError) as raised:
        reader.put_many_if_absent([b"k"])
    assert raised.value.flags == []
