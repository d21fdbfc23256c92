"""kvtool's put, get, delete, scan, compact, checkpoint and ingest."""

import fcntl
import os
import resource
import subprocess

from programs import DATABASE_COMMANDS, ProgramTest


class DatabaseTest(ProgramTest):
    def test_each_run_sees_the_changes_before_it(self):
        for key, value in [("pear", "green"), ("apple", "sour"), ("fig", ""), ("apple", "red")]:
            self.assertEqual(self.kvtool("put", "db", key, value), b"")
        self.kvtool("delete", "db", "pear")
        self.kvtool("delete", "db", "never stored")
        for _ in ("as written", "compacted"):
            self.assertEqual(self.kvtool("get", "db", "apple"), b"red\n")
            self.assertEqual(self.kvtool("get", "db", "fig"), b"\n")
            self.assert_fails(["get", "db", "pear"], 1, 'no key "pear"')
            self.assertEqual(self.kvtool("scan", "db"), b"apple\tred\nfig\t\n")
            self.kvtool("compact", "db")
        (table,) = self.home.glob("db/*.sst")
        self.assertEqual(self.report("inspect", table)["contents"]["entries"], 2)

    def test_deleting_on_a_full_disk_succeeds(self):
        def on_small_disk(script):
            mount = "mount -t tmpfs -o size=4m tmpfs . && cd $PWD"
            command = ["unshare", "--map-root-user", "--mount", "sh", "-ec", f"{mount}; {script}"]
            return subprocess.run(command, cwd=self.home, capture_output=True, check=False)

        if on_small_disk("mountpoint .").returncode != 0:
            self.skipTest("this user may not mount a small disk")
        result = on_small_disk("""
            $KVTOOL put db a 1; $KVTOOL put db z 2; $KVTOOL family create db x
            fill() { cat /dev/zero >> ballast || true; }
            fill; $KVTOOL delete db --prefix a
            fill; $KVTOOL family drop db x
            $KVTOOL scan db; $KVTOOL get db z --family x || echo gone""")
        self.assertEqual(result.stdout, b"z\t2\ngone\n", result.stderr)

    def test_operands_are_taken_as_they_stand(self):
        plain = ["", "-", "-5", "++", "get", "[a,b]", "{}", " a ", "a=b", '"a"']
        dashed = ["-h", "--help", "--version", "-x", "--"]
        for word in plain:
            self.kvtool("put", "db", word, word)
        for word in dashed:
            self.kvtool("put", "db", "--", word, word)
        expected = [(word.encode(), word.encode()) for word in sorted(plain + dashed)]
        self.assertEqual(list(self.contents().items()), expected)
        self.assertEqual(self.kvtool("get", "db", ""), b"\n")
        self.assertEqual(self.kvtool("get", "--", "db", "-h"), b"-h\n")
        self.kvtool("delete", "db", "")
        self.assertEqual(list(self.contents().items()), expected[1:])

    def test_brackets_and_escapes_arrive_byte_for_byte(self):
        words = ["[]", "[a]", "[[a]]", "[[aabb]]", "[a,b]", "'a'", 'B"(\\x41)"', "a\\n", "%%", "---"]
        for row, word in enumerate(words):
            self.kvtool("put", "db", word, word)
            self.assertEqual(self.kvtool("get", "db", word), word.encode() + b"\n")
            for prefix in (["--prefix", word], ["--prefix=" + word]):
                self.assertEqual(self.contents("db", *prefix), {word.encode(): word.encode()})
            self.kvtool("family", "create", "db", word)
            self.make("standalone", word, row)
            self.kvtool("ingest", "db", word, word, "--family", word)
            self.assertEqual(self.contents("db", "--family", word)[b"row%04d" % row], b"from %d" % row)

    def test_only_put_and_load_create_a_database(self):
        (self.home / "empty").mkdir()
        self.make("standalone", "t.sst")
        before = self.files()
        for path in ("typo", "empty"):
            for line in DATABASE_COMMANDS:
                command, *rest = line.split()
                self.assert_fails([command, path, *rest], 2, path + ".*check the path")
        self.assertEqual(self.files(), before)

    def test_a_refused_put_creates_nothing(self):
        (self.home / "notes.txt").write_text("mine")
        before = self.files()
        self.assert_fails(["put", "db", "k" * 65537, "v"], 2, "65536")
        self.assert_fails(["put", "notes.txt", "k", "v"], 2, "notes.txt")
        self.assert_fails(["put", "", "k", "v"], 2, "")
        self.assertEqual(self.files(), before)

    def test_reading_changes_no_file(self):
        table = self.make_database()
        self.kvtool("put", "db", "only", "in the log")
        before = self.files()
        self.assertEqual(self.kvtool("get", "db", "only"), b"in the log\n")
        self.kvtool("scan", "db")
        self.kvtool("explain", "db", "only")
        self.kvtool("probe", "db", "db")
        for command in ("inspect", "dump", "verify"):
            self.kvtool(command, table)
            self.kvtool(command, "db")
        self.assertEqual(self.files(), before)

    def test_a_writers_lock_stops_writing_but_not_reading(self):
        self.kvtool("put", "db", "k", "v")
        with open(self.home / "db/LOCK", "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.assert_fails(["put", "db", "k", "w"], 2, "locked")
            self.assertEqual(self.kvtool("get", "db", "k"), b"v\n")

    def test_writing_keeps_the_stored_filter_setting(self):
        self.make_database(filter_bits_per_key=20)
        self.kvtool("put", "db", "k", "v")
        self.kvtool("delete", "db", "row0001")
        self.kvtool("compact", "db")
        (table,) = self.home.glob("db/*.sst")
        self.assertAlmostEqual(self.report("inspect", table)["filter"]["bits_per_key"], 20, delta=1)

    def test_a_put_that_the_disk_refuses_fails(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

        self.kvtool("put", "db", "k", "old")
        value = os.urandom(10_000).hex()
        self.assert_fails(["put", "db", "k", value], 2, "large", preexec_fn=limit_file_size)
        self.assertEqual(self.kvtool("get", "db", "k"), b"old\n")

    def test_damage_is_named_rather_than_taken_for_absence(self):
        table = self.make_database()
        table.write_bytes(b"damage" + table.read_bytes()[6:])
        self.assert_fails(["get", "db", "\x01"], 1, f"{table.name}, offset 0")
        self.assert_fails(["scan", "db"], 1, f"{table.name}, offset 0")


class RangeTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.kvtool("load", "db", "-", "--format", "lines", input=b"a\nba\nbb\nbc\nc\n")

    def keys(self, options=""):
        return self.kvtool("scan", "db", "--keys-only", *options.split()).decode().split()

    def test_scan(self):
        for options, expected in [
            ("--from bb", "bb bc c"),
            ("--to bb", "a ba"),
            ("--prefix b", "ba bb bc"),
            ("--prefix b --from bb --to z --reverse", "bc bb"),
            ("--reverse --limit 2", "c bc"),
            ("--limit 0", ""),
            ("--prefix= --count", "5"),
            ("--from= --to=ba", "a"),
            ("--to= --reverse", ""),
            ("--hex --prefix 0x62 --to 6263", "6261 6262"),
            ("--prefix b --count", "3"),
            ("--count --limit 4 --json", '{"count":4}'),
        ]:
            self.assertEqual(self.keys(options), expected.split(), options)
        self.assert_fails(["scan", "db", "--from", "c", "--to", "a"], 2, "--from is after --to")

    def test_delete(self):
        self.kvtool("delete", "db", "--from", "bb", "--to", "c")
        self.assertEqual(self.keys(), ["a", "ba", "c"])
        self.kvtool("delete", "db", "--prefix", "b")
        self.kvtool("delete", "db", "--from", "", "--to", "b")
        self.assertEqual(self.keys(), ["c"])

    def test_delete_takes_a_prefix_that_no_key_follows(self):
        for key in (b"\xff", b"\xffa", b"\xff" * 65536):
            self.kvtool("put", "db", key, "v")
        self.kvtool("delete", "db", "--hex", "--prefix", "ff")
        self.assertEqual(self.keys("--count"), ["5"])

    def test_what_only_looks_like_an_empty_option_is_kept(self):
        self.kvtool("put", "db", "--", "--family=", "v")
        self.assertEqual(self.keys("--prefix --family="), ["--family="])
        self.assertEqual(self.keys("--prefix=--family="), ["--family="])
        self.assertEqual(self.keys("--from -- --prefix= --count"), ["6"])

    def test_a_range_with_an_open_end_deletes_nothing(self):
        for options in ([], ["--from", "b"], ["--to", "b"], ["--prefix", ""], ["a", "--to", "b"]):
            self.assert_fails(["delete", "db", *options], 2, "--from and --to")
        self.assertEqual(len(self.keys()), 5)

    def test_hex_goes_in_and_out(self):
        self.kvtool("put", "db", "--hex", "00FF", "0x0a00")
        self.assertEqual(self.contents()[b"\0\xff"], b"\n\0")
        self.assertEqual(self.kvtool("get", "db", "--hex", "00ff"), b"0a00\n")
        self.assertEqual(self.report("get", "db", "--hex", "00ff"), {"key": "00ff", "value": "0a00"})
        for digits in ("0", "0g", "0x 00"):
            self.assert_fails(["delete", "db", "--hex", digits], 2, "hexadecimal")


class FamilyTest(ProgramTest):
    def test_each_command_keeps_to_its_family(self):
        self.kvtool("put", "db", "k", "default")
        self.kvtool("family", "create", "db", "f")
        self.kvtool("put", "db", "k", "other", "--family", "f")
        self.kvtool("put", "db", "gone", "", "--family", "f")
        self.kvtool("delete", "db", "gone", "--family", "f")
        self.kvtool("compact", "db", "--family", "f")
        self.assertEqual(self.contents("db", "--family", "f"), {b"k": b"other"})
        self.assertEqual(self.kvtool("get", "db", "k"), b"default\n")
        for line in ("get db k", "delete db k", "scan db", "inspect db", "explain db k", "dump db"):
            self.assert_fails([*line.split(), "--family", "g"], 2, 'no family "g".*"default", "f"')

    def test_built_in_operators_need_no_options_and_others_are_named(self):
        self.make("layers")
        self.assertEqual(self.kvtool("get", "db", "list", "--family", "lists"), b"a,b\n")
        self.assert_fails(["get", "db", "sum", "--family", "own"], 2, "unknown to kvtool.*dump")
        self.kvtool("compact", "db")
        self.kvtool("verify", "db")

    def test_a_checkpoint_stands_alone(self):
        self.make("layers")
        self.kvtool("checkpoint", "db", "copy")
        expected = self.contents()
        self.kvtool("delete", "db", "--prefix", "row")
        self.assertEqual(self.contents("copy"), expected)
        self.assert_fails(["checkpoint", "db", "copy"], 2, "copy already exists")

    def test_ingest_takes_all_or_none(self):
        self.kvtool("put", "db", "row0000", "old")
        for row in (0, 1):
            self.make("standalone", f"{row}.sst", row)
        self.assert_fails(["ingest", "db", "0.sst", "typo.sst"], 2, "typo.sst")
        self.assertEqual(self.contents(), {b"row0000": b"old"})
        self.kvtool("ingest", "db", "0.sst", "1.sst", "--link")
        self.assertEqual(list(self.contents().values()), [b"from 0", b"from 1", b"from 1"])
