"""Random commands through the protocol, against dictionaries, with a replica looking on."""

import random

import pytest
from support import catch_up, everything, follow, wait_for_child

KEYS = [b"a", b"b", b"c", b"d"]
FAR_MS = 4_000_000_000_000


class Model:
    """Each step makes one call, checks its reply, and does the same to `databases`."""

    def __init__(self, server, seed):
        self.server = server
        self.rng = random.Random(seed)
        self.databases = [{}, {}]  # key: {member: (value, whether it has a deadline)}

    @property
    def keys(self):
        return self.databases[0]

    def some_members(self):
        count = self.rng.choice([1, 3, 200])
        return [b"%x" % self.rng.randrange(600) for _ in range(count)]

    def lifetime(self):
        """None, one that lasts the test out, or one that is over; and whether it is over."""
        at = self.rng.choice([None, None, FAR_MS, 1000])
        return ([], False) if at is None else (["PXAT", at + self.rng.randrange(5)], at == 1000)

    def add(self, key):
        members, (lifetime, is_over) = self.some_members(), self.lifetime()
        if is_over and key not in self.keys:
            return  # it would leave an empty key, for as long as the sweep takes
        held = dict(self.keys.get(key, {}))
        expected = []
        for member in members:
            expected.append(int(member not in held))
            held.setdefault(member, (b"", bool(lifetime)))
        verb = "SIFT.ADDEX" if lifetime else "SIFT.ADD"
        assert self.server(verb, key, *lifetime, *members) == expected
        if not is_over:
            self.keys[key] = held

    def set(self, key):
        lifetime = self.rng.choice([[], ["EX", 100_000]])
        sizes = [0, 10, 10, 3000]
        pairs = [(each, self.rng.randbytes(self.rng.choice(sizes))) for each in self.some_members()]
        held = self.keys.setdefault(key, {})
        verb = "SIFT.SETEX" if lifetime else "SIFT.SET"
        reply = self.server(verb, key, *lifetime, *(word for pair in pairs for word in pair))
        assert reply == len(dict(pairs).keys() - held.keys())
        held.update((member, (value, bool(lifetime))) for member, value in pairs)

    def delete(self, key):
        members, held = self.some_members(), self.keys.get(key, {})
        expected = [int(held.pop(member, None) is not None) for member in members]
        assert self.server("SIFT.DEL", key, *members) == expected
        if not held:
            self.drop(key)

    def read(self, key):
        members, held = self.some_members(), self.keys.get(key, {})
        records = [held.get(member) for member in members]
        assert self.server("SIFT.HAS", key, *members) == [int(bool(each)) for each in records]
        assert self.server("SIFT.GET", key, *members) == [each and each[0] for each in records]
        expected = [-2 if each is None else 1 if each[1] else -1 for each in records]
        assert [min(ms, 1) for ms in self.server("SIFT.PTTL", key, *members)] == expected
        assert self.server("SIFT.COUNT", key) == len(held)

    def drop(self, key):
        self.server(*self.rng.choice([("DEL", key), ("UNLINK", key), ("PEXPIREAT", key, 1)]))
        self.keys.pop(key, None)

    def clone(self, key):
        target = self.rng.choice([each for each in KEYS if each != key])
        if key not in self.keys:
            return
        self.keys[target] = dict(self.keys[key])
        way = self.rng.choice(["COPY", "COPY", "RESTORE", "RENAME"])
        if way == "COPY":
            assert self.server("COPY", key, target, "REPLACE")
        elif way == "RESTORE":
            self.server("RESTORE", target, 0, self.server.client.dump(key), "REPLACE")
        else:
            self.server("RENAME", key, target)
            del self.keys[key]

    def move(self, key):
        is_movable = key in self.keys and key not in self.databases[1]
        assert self.server("MOVE", key, 1) == is_movable
        if is_movable:
            self.databases[1][key] = self.keys.pop(key)

    def swap(self, _):
        self.server("SWAPDB", 0, 1)
        self.databases.reverse()

    def flush(self, _):
        self.server("FLUSHALL", self.rng.choice(["SYNC", "ASYNC"]))
        self.databases = [{}, {}]

    def rewrite(self, _):
        wait_for_child(self.server)
        self.server("BGREWRITEAOF")

    def restart(self, _):
        self.rng.choice([self.server.kill, self.server.shut_down])()
        self.server.start()

    def step(self):
        weights = {self.add: 60, self.set: 30, self.delete: 30, self.read: 60, self.clone: 20}
        weights |= {self.drop: 4, self.move: 4, self.swap: 4, self.flush: 1}
        weights |= {self.rewrite: 2, self.restart: 2}
        [step] = self.rng.choices(list(weights), list(weights.values()))
        step(self.rng.choice(KEYS))

    def check(self, server):
        assert everything(server) == {
            key: {member: value for member, (value, _) in held.items()}
            for key, held in self.keys.items()
        }


@pytest.mark.parametrize(("seed", "preamble"), [(1, "yes"), (2, "no")])
def test_model(new_server, seed, preamble):
    settings = {"appendonly": "yes", "appendfsync": "always", "aof_use_rdb_preamble": preamble}
    server = new_server(**settings).start()
    replica = new_server().start()
    model = Model(server, seed)
    for _ in range(4):
        for _ in range(200):
            model.step()
        replica("REPLICAOF", "NO", "ONE")  # or it would wait a second to reconnect
        follow(replica, server)
        for _ in range(30):
            model.rng.choice([model.add, model.set, model.delete, model.clone])(
                model.rng.choice(KEYS)
            )
        for _ in model.databases:
            model.swap(None)
            catch_up(replica, server)
            model.check(server)
            model.check(replica)
