"""That kvtool's load streams, and is all or nothing."""

import contextlib
import fcntl
import os
import random
import resource
import shutil
import signal
import subprocess

from programs import ProgramTest


def many_rows(count):
    chance = random.Random(5)
    return [(b"%06d" % chance.randrange(count), b"%0600d" % row) for row in range(count)]


def as_tsv(rows):
    return b"".join(b"%s\t%s\n" % row for row in rows)


class LoadTest(ProgramTest):
    def start(self, *arguments):
        command = [os.environ["KVTOOL"], "load", *arguments]
        pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
        return subprocess.Popen(command, cwd=self.home, bufsize=0, **pipes)

    def test_the_last_row_wins_across_spills_and_over_what_was_there(self):
        rows = many_rows(20_000)
        old = {rows[0][0]: b"old", b"other": b"old"}
        self.kvtool("load", "db", self.write("old.tsv", as_tsv(old.items())), "--new")
        facts = self.report("load", "db", self.write("a.tsv", as_tsv(rows)), "--memory", "4MiB")
        self.assertEqual((facts["rows"], facts["keys"]), (20_000, len(dict(rows))))
        self.assertTrue(self.contents() == {**old, **dict(rows)})
        names = {path.suffix or path.name for path in (self.home / "db").iterdir()}
        self.assertEqual(names, {".sst", ".wal", ".reserve", "LOCK", "MANIFEST"})

    def test_records_so_large_that_spills_are_merged_two_at_a_time(self):
        # Small rows first, so that many spills wait when the large ones narrow the merges.
        rows = many_rows(6000)
        keys = [key for key, _ in rows[:4]]
        rows += [(keys[row % 4], b"%d" % row * 1_400_000) for row in range(7)] + [(keys[0], b"last")]
        self.kvtool("load", "db", self.write("a.tsv", as_tsv(rows)), "--memory", "4MiB")
        self.assertTrue(self.kvtool("scan", "db") == as_tsv(sorted(dict(rows).items())))

    def test_it_keeps_the_stored_settings(self):
        self.make("layers")
        self.kvtool("refilter", "db", "--family", "lists", "--kind", "ribbon")
        self.kvtool("family", "create", "db", "fresh")
        for family in ("lists", "cache", "fresh"):
            self.kvtool("load", "db", self.write("a.csv", b"loaded,yes"), "--family", family)
            self.assertEqual(self.contents("db", "--family", family)[b"loaded"], b"yes")
        self.kvtool("compact", "db", "--family", "cache")
        lists, cache = (
            self.home / "db" / self.report("inspect", "db", "--family", name)["tables"][0]["file"]
            for name in ("lists", "cache")
        )
        facts = self.report("inspect", lists)
        self.assertEqual((facts["filter"]["kind"], facts["contents"]["compression"]), ("ribbon", "zstd"))
        self.assertRegex(self.kvtool("dump", cache), rb"loaded\t\d+\tput\tyes\t\d{13}\n")

    def test_a_refusal_changes_no_file(self):
        self.kvtool("put", "db", "k", "v")
        good = self.write("good.tsv", b"a\tb\n")
        bad = self.write("bad.tsv", as_tsv(many_rows(5000)) + b"ragged\n")
        before = self.files()
        for database in ("db", "new", "deep/new"):
            self.assert_fails(["load", database, bad, "--memory", "4MiB"], 2, "line 5001")
            self.assert_fails(["load", database, "typo.csv"], 2, "typo.csv: No such file")
        self.assert_fails(["load", "db", good, "--new"], 2, "already a database")
        self.assert_fails(["load", good, "db"], 2, "order of the operands")
        with open(self.home / "db/LOCK", "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.assert_fails(["load", "db", bad], 2, "locked")
        self.assertEqual(self.files(), before)

    def test_a_dump_that_its_file_had_no_room_for_is_refused(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

        self.kvtool("load", "db", self.write("a.tsv", as_tsv(many_rows(5000))))
        for form in "csv", "tsv", "jsonl", "ldb":
            dump = ["dump", "db", "--format", form]
            first_rows = self.kvtool(*dump)[:100].rpartition(b"\n")[0] + b"\n"
            for earlier in b"", first_rows:
                path = self.write(f"cut.{form}", earlier)
                with open(self.home / path, "ab") as cut:
                    self.assert_fails(dump, 2, "too large", stdout=cut, preexec_fn=limit_file_size)
                self.assertTrue((self.home / path).read_bytes().startswith(earlier))
                self.assert_fails(["load", "copy", path], 2, "line")

    def test_a_full_disk_leaves_things_as_they_were(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

        self.kvtool("put", "db", "k", "v")
        (self.home / "empty").mkdir()
        rows = self.write("a.tsv", as_tsv(many_rows(5000)))
        lines = [b'{"family":"f","time_to_live_ms":null}\n']
        lines += [b'{"family":"f","key":"%s","value":"%s"}\n' % row for row in many_rows(5000)]
        for database in ("db", "new", "empty"):
            for source in (rows, self.write("a.jsonl", b"".join(lines))):
                self.assert_fails(["load", database, source], 2, "too large", preexec_fn=limit_file_size)
        self.assertEqual(sorted(os.listdir(self.home)), ["a.jsonl", "a.tsv", "db", "empty"])
        self.assertEqual(os.listdir(self.home / "empty"), [])
        self.assertEqual(self.contents(), {b"k": b"v"})
        self.assertEqual(len(self.report("inspect", "db")["families"]), 1)

    def test_a_signal_while_reading_leaves_no_trace(self):
        self.kvtool("put", "db", "k", "v")
        before = self.files()
        for database, stop in [("db", signal.SIGTERM), ("db", signal.SIGKILL), ("new", signal.SIGKILL)]:
            with self.start(database, "-", "--format", "tsv", "--memory", "4MiB") as loader:
                loader.stdin.write(as_tsv(many_rows(5000)))
                loader.send_signal(stop)
                self.assertEqual(loader.wait(), -stop)
            self.assertEqual(self.files(), before)

    def test_a_signal_while_writing_leaves_all_or_nothing(self):
        rows = many_rows(20_000)
        self.write("a.tsv", as_tsv(rows))
        for stop in (signal.SIGTERM, signal.SIGKILL):
            self.kvtool("put", stop.name, "k", "v")
            scratch = self.home / stop.name / "load.siftdb-tmp"
            with self.start(stop.name, "a.tsv") as loader:
                while not scratch.exists() and loader.poll() is None:
                    pass
                loader.send_signal(stop)
                status = loader.wait()
            count = int(self.kvtool("scan", stop.name, "--count"))
            self.assertIn(count, (1, 1 + len(dict(rows))))
            if stop == signal.SIGTERM:
                self.assertEqual((status, scratch.exists()), (-stop if count == 1 else 0, False))
            self.kvtool("load", stop.name, self.write("b.csv", b"a,b"))
            self.assertFalse(scratch.exists())

    def test_families_and_deadlines_arrive_together_whichever_call_fails_or_kills(self):
        self.assert_all_or_nothing([("/^rename", "signal=KILL"), ("fsync", "signal=KILL"), ("/^rename", "error=EIO")])

    def test_the_same_with_history(self):
        self.kvtool("history", "old", "--bytes", "1MB")
        self.assert_all_or_nothing([("/^rename", "signal=KILL"), ("/^rename", "error=EIO")])

    def assert_all_or_nothing(self, faults):
        self.kvtool("family", "create", "old", "f")
        self.kvtool("put", "old", "k", "logged")
        lines = b'''{"family":"g","time_to_live_ms":null}
            {"key":"k","value":"new","expires_at_ms":99999999999999}
            {"family":"f","key":"k","value":"new"}
            {"family":"g","key":"k","value":"new"}'''
        load = ["load", "db", self.write("a.jsonl", lines)]

        def dump_after(*strace):
            shutil.rmtree(self.home / "db", ignore_errors=True)
            shutil.copytree(self.home / "old", self.home / "db")
            command = ["strace", "-f", "-o", "trace", *strace, os.environ["KVTOOL"], *load]
            # The leak checker cannot work under a tracer.
            environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
            status = subprocess.run(command, cwd=self.home, env=environment, capture_output=True).returncode
            self.kvtool("verify", "db")
            self.kvtool("delete", "db", "absent")
            return status, self.kvtool("dump", "db", "--all-families")

        before = self.kvtool("dump", "old", "--all-families")
        status, after = dump_after()
        self.assertEqual((status, after.count(b'"new"')), (0, 3))
        self.assertFalse([path for path in (self.home / "db").iterdir() if path.is_dir() or path.is_symlink()])
        for calls, fault in faults:
            for count in range(1, 100):
                status, dump = dump_after("-e", f"inject={calls}:{fault}:when={count}")
                self.assertIn(dump, (after,) if status == 0 else (before, after), (calls, fault, count))
                if status == 0:
                    break
            self.assertEqual((status, count > 3), (0, True))

    def test_an_endless_key_is_refused_early(self):
        for name, start in [("csv", b'"'), ("tsv", b""), ("jsonl", b'{"key":"'), ("ldb", b"0x"), ("lines", b"")]:
            with self.start("db", "-", "--format", name) as loader:
                sent = 0
                with contextlib.suppress(BrokenPipeError):
                    while sent < 4 << 20:
                        sent += loader.stdin.write(b"a" * 65536 if sent else start + b"a")
                    loader.stdin.close()
                self.assertLess(sent, 4 << 20, name)
                self.assertRegex(loader.stderr.read(), b"line 1: the key is longer than the limit")
