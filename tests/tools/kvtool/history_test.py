"""kvtool changes, history, backup, restore and backups."""

import json
import os
import subprocess

from programs import ProgramTest, flip_bits, json_lines


class ChangesTest(ProgramTest):
    def changes(self, *options):
        return json_lines(self.kvtool("changes", "db", *options))

    def test_each_commit_is_a_line(self):
        self.kvtool("history", "db", "--bytes", "1MB")
        self.kvtool("put", "db", "apple", "red")
        self.kvtool("family", "create", "db", "cache", "--ttl", "1h")
        self.kvtool("put", "db", "--family", "cache", "--hex", "ff", "1b")
        self.kvtool("delete", "db", "apple")
        self.kvtool("family", "drop", "db", "cache")

        lines = self.changes("--since", "0")
        self.assertGreater(lines[2]["changes"][0].pop("expires_at_ms"), 0)
        apple = {"family": "default", "key": "apple"}
        cached = {"kind": "put", "family": "cache", "key": {"base64": "/w=="}, "value": "\x1b"}
        expected = [
            {"event": "batch", "changes": [{"kind": "put", **apple, "value": "red"}]},
            {"event": "create_family", "family": "cache"},
            {"event": "batch", "changes": [cached]},
            {"event": "batch", "changes": [{"kind": "delete", **apple}]},
            {"event": "drop_family", "family": "cache"},
        ]
        self.assertEqual(lines, [{"sequence": n, **line} for n, line in enumerate(expected, 1)])
        self.assertEqual(self.changes("--since", "3"), lines[3:])
        self.assertEqual(self.changes("--since", "2", "--hex")[0]["changes"][0]["key"], "ff")
        self.assertNotIn(b"\x1b", self.kvtool("changes", "db"))
        history = {"oldest": 0, "last": 5, "bytes": 1_000_000, "age_ms": 0}
        self.assertEqual(self.report("history", "db"), {"history": [history]})

    def test_what_is_gone_or_yet_to_come_is_an_error(self):
        for key in "abc":
            self.kvtool("put", "db", key, "")
        self.assert_fails(["changes", "db", "--since", "0"], 2, "the oldest number left is 2")
        self.assert_fails(["changes", "db", "--since", "4"], 2, "the last is 3")
        self.assert_fails(["changes", "db", "--since", "-1"], 2, "a sequence number")
        self.assertEqual([line["sequence"] for line in self.changes()], [3])

    def test_follow_prints_each_commit_as_it_comes(self):
        self.kvtool("history", "db", "--age", "forever")
        command = [os.environ["KVTOOL"], "changes", "db", "--since", "0", "--follow"]
        with subprocess.Popen(command, cwd=self.home, stdout=subprocess.PIPE) as follower:
            self.addCleanup(follower.kill)
            for key in "abc":
                self.kvtool("put", "db", key, "")
                self.assertEqual(json.loads(follower.stdout.readline())["changes"][0]["key"], key)
            follower.kill()

    def test_verify_checks_the_kept_logs(self):
        self.kvtool("history", "db", "--age", "1d")
        self.kvtool("put", "db", "apple", "red")
        self.kvtool("put", "db", "pear", "green")
        self.kvtool("verify", "db")
        kept = min(self.home.glob("db/*.wal"))
        flip_bits(kept, 40)
        self.assertIn(kept.name.encode(), self.run_program("KVTOOL", "verify", "db", status=1).stdout)
        self.assert_fails(["changes", "db"], 1, kept.name)


class BackupTest(ProgramTest):
    def setUp(self):
        super().setUp()
        for colour in "green", "red", "brown":
            self.kvtool("put", "db", "apple", colour)
            self.kvtool("backup", "db", "safe")

    def listed(self):
        return [backup["id"] for backup in self.report("backups", "list", "safe")["backups"]]

    def test_any_one_is_restored_until_it_is_pruned(self):
        self.assertEqual(self.listed(), [1, 2, 3])
        self.kvtool("restore", "safe", "latest")
        self.kvtool("restore", "safe", "first", "--id", "1")
        self.assertEqual(self.contents("latest"), {b"apple": b"brown"})
        self.assertEqual(self.contents("first"), {b"apple": b"green"})

        self.kvtool("backups", "prune", "safe", "--keep", "2")
        self.assertEqual(self.listed(), [2, 3])
        self.kvtool("backups", "verify", "safe")
        self.assert_fails(["restore", "safe", "gone", "--id", "1"], 2, "there is no backup 1")

    def test_an_empty_directory_behind_a_link_keeps_its_mode(self):
        (self.home / "volume").mkdir()
        real = self.home / "volume/real"
        real.mkdir(0o700)
        (self.home / "link").symlink_to(real)
        os.utime(real.parent, (0, 0))
        self.kvtool("restore", "safe", "link")
        self.assertEqual(self.contents("volume/real"), {b"apple": b"brown"})
        self.assertEqual(real.stat().st_mode & 0o777, 0o700)
        self.assertGreater(real.parent.stat().st_mtime, 0, "it was filled under its own name")

    def test_mistakes_change_nothing(self):
        before = self.files()
        self.assert_fails(["restore", "safe", "db"], 2, "already exists")
        self.assert_fails(["restore", "db", "new"], 2, "there are no backups in db")
        self.assert_fails(["backup", "db", "db"], 2, "is not a directory of backups")
        self.assert_fails(["backup", "safe", "db"], 2, "there is no database")
        self.assert_fails(["backups", "prune", "safe", "--keep", "0"], 2, "at least one")
        self.assertEqual(self.files(), before)

    def test_damage_is_named_and_restores_nothing(self):
        for file in self.home.glob("safe/*.data"):
            flip_bits(file, 3)
        self.assert_fails(["backups", "verify", "safe"], 1, r"safe/\S+\.data.* is damaged")
        self.assert_fails(["restore", "safe", "new"], 1, r"safe/\S+\.data.* is damaged")
        self.assertEqual(sorted(path.name for path in self.home.iterdir()), ["db", "safe"])
