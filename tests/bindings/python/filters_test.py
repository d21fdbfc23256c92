"""The standalone filters."""

import copy
import pickle

import numpy as np
import pytest
import siftdb

KEYS = [b"key %d" % number for number in range(5000)]
OTHERS = [b"other %d" % number for number in range(20_000)]
CHANGING = [
    siftdb.BloomFilter,
    siftdb.CountingBloomFilter,
    siftdb.CuckooFilter,
    siftdb.ScalableBloomFilter,
]


@pytest.fixture(params=[*CHANGING, siftdb.RibbonFilter])
def full(request):
    if request.param is siftdb.RibbonFilter:
        return siftdb.RibbonFilter(iter(KEYS), 0.01, seed=7)
    made = request.param(len(KEYS), 0.01, seed=7)
    for key in KEYS:
        made.add(key)
    return made


def test_it_denies_no_key_and_keeps_its_rate(full):
    assert all(key in full for key in KEYS) and "key 1" in full
    flags = full.contains_many(OTHERS)
    assert flags == [key in full for key in OTHERS] and sum(flags) < 0.015 * len(OTHERS)
    assert full.estimated_count() == pytest.approx(len(KEYS), rel=0.05)
    assert full.expected_rate() < 0.015 and full.seed == 7 and full.size_bytes > 0


def test_it_pickles_and_copies(full):
    pickled = [pickle.dumps(full, protocol) for protocol in range(pickle.HIGHEST_PROTOCOL + 1)]
    saved = full.to_bytes()
    for twin in [*map(pickle.loads, pickled), copy.copy(full), siftdb.Filter.from_bytes(saved)]:
        assert type(twin) is type(full) and twin.to_bytes() == saved
        assert all(twin.contains_many(KEYS))


def test_other_bytes_are_refused():
    saved = siftdb.BloomFilter(100).to_bytes()
    with pytest.raises(siftdb.CorruptionError):
        siftdb.BloomFilter.from_bytes(saved[:-1])
    with pytest.raises(siftdb.InvalidArgumentError, match="BloomFilter"):
        siftdb.CuckooFilter.from_bytes(saved)


@pytest.mark.parametrize("kind", CHANGING)
def test_bad_sizes_are_refused_and_clear_forgets(kind):
    for capacity, rate in [(0, 0.01), (-1, 0.01), (10, 1), (10, float("nan"))]:
        with pytest.raises(siftdb.InvalidArgumentError):
            kind(capacity, rate)
    made = kind(10)
    made.add("k")
    made.clear()
    assert "k" not in made


def test_bloom_filters_take_arrays_and_merge():
    first, second = siftdb.BloomFilter(100, 1e-6), siftdb.BloomFilter(100, 1e-6)
    digests = np.array([b"a\0", b"b\0", b"a\0"], "S2")
    assert first.add_many(digests) == 2 and second.add("c") and not second.add("c")
    second.merge(first)
    assert second.contains_many([b"a\0", b"a", b"c"]) == [True, False, True]
    with pytest.raises(siftdb.InvalidArgumentError):
        second.merge(siftdb.BloomFilter(100_000))


@pytest.mark.parametrize("kind", [siftdb.CountingBloomFilter, siftdb.CuckooFilter])
def test_each_add_takes_one_remove(kind):
    made = kind(100)
    made.add("k")
    made.add("k")
    assert made.count("k") == 2
    assert [made.remove("k") for _ in range(3)] == [True, True, False]


def test_a_cuckoo_filter_fills_and_a_scalable_one_grows():
    cuckoo, scalable = siftdb.CuckooFilter(100), siftdb.ScalableBloomFilter(100)
    with pytest.raises(siftdb.FullError):
        for key in KEYS:
            cuckoo.add_if_absent(key)
    scalable.add_many(KEYS)
    assert scalable.capacity >= len(KEYS) > cuckoo.capacity
