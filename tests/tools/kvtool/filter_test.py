"""kvtool's commands for standalone filters."""

import contextlib
import os
import resource
import subprocess

from programs import ProgramTest, as_bytes, json_lines

KINDS = ("bloom", "ribbon", "cuckoo", "counting", "scalable")


def lines(numbers):
    return b"".join(b"key %d\n" % number for number in numbers)


class FilterTest(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.home / "first").write_bytes(lines(range(2000)))
        (self.home / "second").write_bytes(lines(range(2000, 4000)))
        (self.home / "absent").write_bytes(lines(range(10_000, 30_000)))

    def filter(self, line):
        return self.kvtool("filter", *line.split())

    def piped(self, line, data):
        return self.run_program("KVTOOL", "filter", *line.split(), input=data).stdout

    def facts(self, line):
        return self.report("filter", *line.split())

    def assert_refused(self, line, complaint, status=2, **options):
        before = self.files()
        self.assert_fails(["filter", *line.split()], status, complaint, **options)
        self.assertEqual(self.files(), before)


class BuildTest(FilterTest):
    def test_every_kind_holds_its_keys_and_meets_its_rate(self):
        for kind in KINDS:
            self.assertEqual(self.filter(f"build --kind {kind} --fpr 2% --out f first"), b"")
            self.assertEqual(self.filter("query f first"), lines(range(2000)))
            passed = int(self.filter("query --count f absent"))
            self.assertLess(passed, 480, kind)
            self.assertEqual(len(self.filter("query -v f absent").splitlines()), 20_000 - passed)
            report = self.facts("inspect f")
            self.assertEqual(report["kind"], kind)
            self.assertAlmostEqual(report["estimated_keys"], 2000, delta=60)
            self.assertAlmostEqual(passed / 20_000, report["expected_rate"], delta=0.005)

    def test_order_repeats_and_line_ends_do_not_matter(self):
        untidy = b"\xef\xbb\xbf" + lines([*range(1999, -1, -1), 5, 5]).replace(b"\n", b"\r\n \r\n")
        for kind in KINDS:
            tidy = self.filter(f"build --kind {kind} --out - first")
            self.assertEqual(self.piped(f"build --kind={kind} -o - -", untidy), tidy)

    def test_bits_capacity_and_seed(self):
        self.filter("build --bits 8 --capacity 4096 --seed 010 --out f first")
        report = self.facts("inspect f")
        self.assertEqual([report[key] for key in ("bytes", "capacity", "seed")], [4096, 4096, 10])

    def test_keys_come_from_a_database(self):
        self.make_database()
        keys = list(self.contents())
        self.filter("build --kind ribbon --out f db")
        self.assertEqual(self.facts("inspect f")["capacity"], len(keys))
        passed = json_lines(self.filter("query --json f db"))
        self.assertEqual([as_bytes(row["key"]) for row in passed], keys)

    def test_keys_come_from_a_column(self):
        wanted = self.piped("build --hex --out - -", b"610a62\n0x63\n")
        for name, contents, options in [
            ("one.csv", b'"a\nb"\n \nc', ""),
            ("two.CSV", b'\xef\xbb\xbfKey;Value\r\n"a\nb";1,5\r\n;\r\n\r\nc;\r\n', ""),
            ("wide.csv", b'x,id,y\n1,"a\nb",2\n3,c,4\n', "--key id"),
            ("rows.jsonl", b'{"key": "a\\nb"}\n{"key": "c", "value": 1}\n', ""),
        ]:
            self.write(name, contents)
            self.assertEqual(self.filter(f"build --out - {name} {options}"), wanted, name)

    def test_a_title_or_a_header_is_not_taken_for_a_key(self):
        for contents in (b"My keys\nkey\na\n", b"key,note\na,b\n"):
            self.assert_refused("build --out f " + self.write("a.csv", contents), "header.*--exact")

    def test_the_lines_of_a_dump_are_not_taken_for_keys(self):
        self.kvtool("put", "db", "k", "v")
        wanted = self.piped("build --out - -", b"k\n")
        for name, *options in ["jsonl"], ["jsonl", "--all-families"], ["csv"], ["tsv"], ["ldb"]:
            dumped = self.kvtool("dump", "db", "--format", name, *options)
            self.assert_refused("build --out f -", "like a dump.*--format", input=dumped)
            self.assertEqual(self.piped(f"build --format {name} --out - -", dumped), wanted)
            self.piped("build --format lines --out lines -", dumped)
            self.assertEqual(self.piped("query --format lines lines -", dumped), dumped)
        scanned = b"\n \napple\tred\n"
        self.assert_refused("build --out f -", "line 3: this has a tab.*--keys-only", input=scanned)

    def test_a_pipe_gets_keys_as_they_are_and_a_terminal_escaped(self):
        (self.home / "odd").write_bytes(b"a\\b \x1b\n")
        self.filter("build --out f odd")
        self.assertEqual(self.filter("query f odd"), b"a\\b \x1b\n")
        self.assertEqual(self.kvtool_on_terminal("filter", "query", "f", "odd"), rb"a\\b \x1b" b"\n")

    def test_selecting_no_key_is_status_1(self):
        self.piped("build --out f -", b"")
        self.assert_refused("query f first", "no key is in", status=1)

    def test_mistakes_change_nothing(self):
        self.filter("build --out f first")
        (self.home / "wide").write_bytes("key\n".encode("utf-16"))
        (self.home / "folder").mkdir()
        for line, complaint in [
            ("", "command is required; try 'kvtool filter --help'"),
            ("make", "no command is called 'filter make'"),
            ("build first", "--out is required"),
            ("build --out f first -h", "help flag"),
            ("build --out f --out g first", "--out"),
            ("build --out f --fpr 1 first", "--fpr takes a rate .* not '1'"),
            ("build --out f --fpr 0,01 first", "--fpr takes a rate"),
            ("build --out f --fpr 1e-12 first", "at least 1e-09"),
            ("build --out f --fpr 1% --bits 9 first", "not both"),
            ("build --out f --kind xor first", "one of bloom, ribbon"),
            ("build --out f --kind cuckoo --bits 9 first", "--bits is for"),
            ("build --out f --kind ribbon --capacity 9 first", "no --capacity"),
            ("build --out f --kind cuckoo --capacity 9 first", "is full"),
            ("build --out f --capacity=-5 first", "whole number"),
            ("build --out f --capacity 1.000 first", "whole number"),
            ("build --out f --capacity 0 first", "1 to 4294967296 keys"),
            ("build --out f nothing", "nothing.*No such file"),
            ("build --out f wide", "wide, line 1.*UTF-16"),
            ("build --out f folder", "database"),
            ("build --out first first", "replace the keys"),
            ("build --out folder first", "not a regular file"),
            ("build --out nowhere/f first", "nowhere.*No such file"),
            ("query nothing first", "nothing.*No such file"),
            ("inspect folder", "directory"),
        ]:
            self.assert_refused(line, complaint)

    def test_damage_is_status_1(self):
        damaged = bytearray(self.filter("build --out - first"))
        damaged[100] ^= 1
        (self.home / "f").write_bytes(damaged)
        for line in ("query f first", "inspect f", "add f first", "merge --out g f"):
            self.assert_refused(line, "f: the filter fails its checksum", status=1)
        self.assert_refused("query first f", "first: no siftdb filter", status=1)

    def test_what_is_no_filter_is_refused_unread(self):
        with open(self.home / "huge", "wb") as huge:
            huge.write(b"\1")  # as a Bloom filter starts
            huge.truncate(1 << 40)
        for path in ("huge", "/dev/zero"):
            for line in ("inspect {}", "query {} first", "merge --out f {}"):
                arguments = ["filter", *line.format(path).split()]
                self.assert_fails(arguments, 1, "no siftdb filter", timeout=60)
        saved = self.filter("build --capacity 1e6 --out - first")
        self.assertIn(b"bloom", self.piped("inspect /dev/stdin", saved))


class ChangeTest(FilterTest):
    def test_add(self):
        for kind in ("bloom", "cuckoo", "counting", "scalable"):
            self.filter(f"build --kind {kind} --capacity 4e3 --out f first")
            self.filter("add f second")
            self.assertEqual(self.piped("query -c f -", lines(range(4000))), b"4000\n")

    def test_adding_past_the_capacity(self):
        for kind in ("bloom", "ribbon", "cuckoo", "scalable"):
            self.filter(f"build --kind {kind} --out {kind} first")
        self.assert_refused("add bloom second", r"made for 2000 keys would hold about [34]\d\d\d")
        self.assert_refused("build --capacity 100 --out f first", "--overfill")
        self.filter("build --out other second")
        self.assert_refused("merge --out f bloom other", "--overfill")
        self.filter("add bloom second --overfill")
        self.assertEqual(self.filter("query -c bloom second"), b"2000\n")
        self.assert_refused("add ribbon second", "no further keys")
        self.assert_refused("add cuckoo second", "is full")
        self.filter("add scalable second")
        self.assertEqual(self.facts("inspect scalable")["layers"], 2)

    def test_adds_at_once_lose_no_keys(self):
        self.piped("build --capacity 1e6 --out f -", b"")
        command = [os.environ["KVTOOL"], "filter", "add", "f", "-"]
        adders = [subprocess.Popen(command, cwd=self.home, stdin=subprocess.PIPE) for _ in range(6)]
        for number, adder in enumerate(adders):
            adder.stdin.write(lines([number]))
            adder.stdin.close()
        self.assertEqual([adder.wait() for adder in adders], [0] * 6)
        self.assertEqual(self.filter("query f first"), lines(range(6)))

    def test_a_merge_loses_no_key_that_is_added_meanwhile(self):
        for name in "f", "other":
            self.piped(f"build --capacity 10 --out {name} -", b"")
        os.mkfifo(self.home / "slow")
        command = [os.environ["KVTOOL"], "filter"]
        merger = subprocess.Popen([*command, *"merge -o f f slow".split()], cwd=self.home)
        with open(self.home / "slow", "wb") as slow:  # opens once the merge has read f
            self.write("one", lines([0]))
            adder = subprocess.Popen([*command, "add", "f", "one"], cwd=self.home)
            with contextlib.suppress(subprocess.TimeoutExpired):
                adder.wait(0.3)
            slow.write((self.home / "other").read_bytes())
        self.assertEqual([merger.wait(), adder.wait()], [0, 0])
        self.assertEqual(self.filter("query f one"), lines([0]))

    def test_a_build_is_not_undone_by_an_update_that_began_before_it(self):
        self.piped("build --capacity 10 --out f -", b"")
        os.mkfifo(self.home / "slow")
        command = [os.environ["KVTOOL"], "filter"]
        old = (self.home / "f").read_bytes()
        merger = subprocess.Popen([*command, *"merge -o f f slow".split()], cwd=self.home)
        with open(self.home / "slow", "wb") as slow:
            builder = subprocess.Popen([*command, *"build -o f first".split()], cwd=self.home)
            with contextlib.suppress(subprocess.TimeoutExpired):
                builder.wait(0.3)
            slow.write(old)
        self.assertEqual([merger.wait(), builder.wait()], [0, 0])
        self.assertEqual(self.filter("query -c f first"), b"2000\n")

    def test_a_file_is_replaced_whole_through_its_link(self):
        self.filter("build --capacity 4000 --out f first")
        (self.home / "f").chmod(0o640)
        (self.home / "link").symlink_to("f")

        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.assert_refused("add link second", "too large", preexec_fn=limit_file_size)
        self.filter("add link second")
        self.assertEqual(self.filter("query -c f second"), b"2000\n")
        self.assertEqual((self.home / "f").stat().st_mode & 0o777, 0o640)

    def test_merge(self):
        self.filter("build --capacity 4000 --out a first")
        self.filter("build --capacity 4000 --out b second")
        whole = self.piped("build --out - -", lines(range(4000)))
        self.assertEqual(self.filter("merge --out - a b a"), whole)

        self.filter("build --out small second")
        self.filter("build --kind cuckoo --out other second")
        self.assert_refused("merge --out a a small", "small: cannot merge.*same capacity")
        self.assert_refused("merge --out a a other", "other: this is a cuckoo filter")


class SizeTest(FilterTest):
    def test_any_two_give_the_third(self):
        for kind in KINDS:
            size = self.facts(f"size --kind {kind} --keys 1e6 --fpr 0.001")["bytes"]
            keys = self.facts(f"size --kind {kind} --memory {size} --rate 0.1%")["keys"]
            self.assertAlmostEqual(keys, 1_000_000, delta=50)
            rate = self.facts(f"size --kind {kind} --memory {size} --keys 1000000")
            self.assertAlmostEqual(rate["rate"], 0.001, delta=0.00003)

    def test_it_foretells_what_build_makes(self):
        self.filter("build --fpr 0.005 --out f first")
        size = self.facts("size --keys 2000 --fpr 0.005")["bytes"]
        self.assertEqual(self.facts("inspect f")["bytes"], size)

    def test_units(self):
        for memory, size in [("64KiB", 65536), ("64k", 65536), ("1.6MB", 1_600_000), ("640B", 640)]:
            self.assertEqual(self.facts(f"size --fpr 1% --memory {memory}")["bytes"], size)

    def test_mistakes(self):
        for line, complaint in [
            ("--keys 5", "exactly two"),
            ("--keys 5 --fpr 1% --memory 1k", "exactly two"),
            ("--keys 5 --memory lots", "a size such as"),
            ("--keys 1e9 --memory 1k", "too little memory"),
            ("--fpr 1% --memory 10", "takes 64 bytes"),
            ("--keys 4e9 --fpr 1e-9", "the limit is"),
        ]:
            self.assert_refused("size " + line, complaint)

    def test_help(self):
        overview = self.filter("--help").decode()
        self.assertNotIn("put", overview.split("Commands:")[1].split("\n\n")[0].split())
        for command in ("build", "add", "query", "merge", "inspect", "size"):
            self.assertIn(f"\n  filter {command} ", overview)
            self.assertIn(f"Usage: kvtool filter {command} ", self.filter(f"{command} -h").decode())


class RefilterTest(FilterTest):
    def table_filter(self):
        (table,) = (self.home / "db").glob("*.sst")
        self.kvtool("verify", table)
        report = self.report("inspect", table)["filter"]
        return report["kind"], round(report["bits_per_key"])

    def test_settings_that_are_not_named_are_kept(self):
        self.make_database()
        contents = self.kvtool("scan", "db")
        for options, expected in [
            ("--bits 16", ("bloom", 16)),
            ("--kind ribbon", ("ribbon", 16)),
            ("--rate 1%", ("ribbon", 7)),
            ("--kind bloom", ("bloom", 10)),
            ("--bits 0", ("none", 0)),
            ("--bits 12 --kind ribbon --family default", ("ribbon", 12)),
            ("", ("ribbon", 12)),
        ]:
            self.assertEqual(self.kvtool("refilter", "db", *options.split()), b"")
            self.assertEqual(self.table_filter(), expected, options)
            self.assertEqual(self.kvtool("scan", "db"), contents)

    def test_later_tables_use_the_new_settings(self):
        self.make_database()
        self.kvtool("refilter", "db", "--bits", "7", "--kind", "ribbon-last-level")
        self.kvtool("put", "db", "row", "new")
        self.kvtool("compact", "db")
        self.assertEqual(self.table_filter(), ("ribbon", 7))

    def test_mistakes_leave_the_filters_alone(self):
        self.make_database()
        for line, complaint in [
            ("db --bits 7 --rate 1%", "not both"),
            ("db --bits 65", "64"),
            ("db --bits many", "--bits takes a number"),
            ("db --kind cuckoo", "one of bloom, ribbon"),
            ("db --bits 7 --family pears", "pears"),
            ("nothing --bits 7", "nothing"),
        ]:
            self.assert_fails(["refilter", *line.split()], 2, complaint)
        self.assertEqual(self.table_filter(), ("bloom", 10))
        self.assertFalse((self.home / "nothing").exists())
