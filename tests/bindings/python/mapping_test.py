"""A database as a mapping, and its views."""

import inspect
import pickle
import random
from collections.abc import ItemsView, KeysView, MutableMapping, ValuesView

import pytest
import siftdb


def test_it_is_a_mutable_mapping_with_views(db):
    assert isinstance(db, MutableMapping)
    keys, values, items = db.keys(), db.values(), db.items()
    assert isinstance(keys, KeysView) and isinstance(values, ValuesView)
    assert isinstance(items, ItemsView)
    assert not db and not keys
    db.update({b"b": b"2"}, a="1")
    assert db and db == {b"a": b"1", b"b": b"2"} == dict(db)
    assert keys & {b"a", b"z"} == {b"a"}
    assert (b"a", b"1") in items and (b"a", b"2") not in items and 7 not in items
    assert b"2" in values and b"2" not in db.values(stop=b"b")
    assert b"a" in keys and b"a" not in db.keys(start=b"b")


@pytest.mark.parametrize("seed", range(4))
def test_a_random_program_gives_what_a_dict_gives(db, seed):
    generator, model = random.Random(seed), {}

    def some_bytes():
        return bytes(generator.choices(b"\0a\xff", k=generator.randrange(5)))

    for step in range(1500):
        key, value, start, stop = some_bytes(), some_bytes(), some_bytes(), some_bytes()
        match generator.randrange(7):
            case 0 | 1:
                db[key] = model[key] = value
            case 2:
                assert db.pop(key, None) == model.pop(key, None)
            case 3:
                assert db.setdefault(key, value) == model.setdefault(key, value)
            case 4:
                assert db.put_if_absent(key, value) == (key not in model)
                model.setdefault(key, value)
            case 5:
                assert (key in db, db.get(key)) == (key in model, model.get(key))
            case 6:
                within = [item for item in sorted(model.items()) if start <= item[0] < stop]
                expected = [item for item in within if item[0].startswith(key[:1])]
                bounds = {"start": start, "stop": stop, "prefix": key[:1]}
                assert list(db.items(**bounds)) == expected == list(db.items(**bounds))
                assert list(db.items(**bounds, reverse=True)) == expected[::-1]
                assert list(reversed(db.values(**bounds))) == [v for _, v in expected[::-1]]
                assert len(db.keys(**bounds)) == len(expected)
        if step % 500 == 0:
            db.flush()
    assert list(db) == sorted(model) and len(db) == len(model)


def test_text_and_buffers_are_taken_as_bytes(db):
    db["café"] = "thé"
    db[bytearray(b"array")] = memoryview(b"v-i-e-w")[::2]
    assert dict(db) == {"café".encode(): "thé".encode(), b"array": b"view"}
    with pytest.raises(UnicodeEncodeError):
        db["\ud800"] = b""


@pytest.mark.parametrize("wrong", [7, None, 1.5, [b"k"]])
def test_another_type_is_named_and_nothing_is_written(db, wrong):
    for call in (db.get, db.__contains__, db.put_if_absent, db.delete, lambda k: db.put(k, b"")):
        with pytest.raises(TypeError, match=f"a key must be .* not {type(wrong).__name__}"):
            call(wrong)
    with pytest.raises(TypeError, match="a value must be"):
        db[b"k"] = wrong
    assert not db


def test_an_absent_key_is_a_key_error(db):
    for call in (db.__getitem__, db.__delitem__, db.pop):
        with pytest.raises(KeyError, match="gone"):
            call(b"gone")
    with pytest.raises(KeyError):
        db.popitem()
    db.delete(b"gone")


def test_the_native_calls_take_keywords_and_count_their_arguments(db):
    assert db.get(b"k", 5) == db.get(key=b"k", default=5) == 5
    assert db.put_if_absent(b"k", value=b"v", sync=True) and db[b"k"] == b"v"
    assert list(inspect.signature(db.put_if_absent).parameters) == ["key", "value", "options"]
    for call in (db.get, db.put_if_absent):
        with pytest.raises(TypeError, match="key"):
            call()
        with pytest.raises(TypeError, match="positional"):
            call(b"a", b"b", b"c")


def test_removing(db):
    longest = b"\xff" * 65536
    db.update(dict.fromkeys([b"", b"a", b"b", b"c", b"d", longest], b"v"))
    del db[b"d"]
    db.delete_range(b"a", b"c")
    assert db.popitem() == (b"", b"v")
    assert list(db) == [b"c", longest]
    db.clear()
    assert not db


def test_compare_and_swap(db):
    assert db.compare_and_swap(b"k", None, None)
    assert db.compare_and_swap(b"k", None, b"1") and not db.compare_and_swap(b"k", None, b"2")
    assert db.compare_and_swap(b"k", b"1", b"") and not db.compare_and_swap(b"k", b"1", None)
    assert db.compare_and_swap(b"k", b"", None) and not db


def test_a_long_loop_sees_the_moment_at_which_it_began(db):
    keys = [b"%05d" % number for number in range(20_000)]
    db.put_many_if_absent(keys, keys)
    seen = []
    for key, value in db.items():
        db.delete(keys[-1 - len(seen)])
        seen.append(value)
        assert key == value
    assert seen == keys and not db


def test_a_view_can_be_stepped(db):
    db.put_many_if_absent(["a", "b", "c"])
    keys = db.keys()
    assert next(keys) == b"a"
    assert list(keys) == [b"b", b"c"]
    assert next(keys, None) is None


def test_large_values_are_read_whole_or_in_part(db):
    value = random.Random(1).randbytes(1 << 20)
    db[b"a"] = db[b"b"] = value
    assert list(db.values()) == [value, value]
    assert (db.get_size(b"a"), db.get_part(b"a", 70_000, 9)) == (len(value), value[70_000:70_009])
    assert (db.get_size(b"z"), db.get_part(b"z", 0, 1)) == (None, None)
    with pytest.raises(ValueError, match="offset"):
        db.get_part(b"a", -1, 1)


def test_a_database_is_neither_pickled_nor_made_by_hand(db):
    with pytest.raises(TypeError, match="pickle"):
        pickle.dumps(db)
    with pytest.raises(TypeError, match=r"siftdb\.open"):
        siftdb.Database("path")
