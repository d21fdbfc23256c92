"""What kvtool's load takes, and what its dump gives."""

import csv
import io
import itertools
import json
import random
import shutil
import subprocess

from programs import ProgramTest

FRUIT = {b"apple": b"red", b" fig ": b"", b"007": b'a,b;c "d"', "Zoë".encode(): b"one\ntwo"}
MARK = b"\xef\xbb\xbf"
CSV = 'apple,red\n fig ,\n007,"a,b;c ""d"""\nZoë,"one\ntwo"\n'.encode()


class FormatTest(ProgramTest):
    def loaded(self, name, contents, *options):
        shutil.rmtree(self.home / "db", ignore_errors=True)
        arguments = ["load", "db", self.write(name, contents), *options]
        self.warnings = self.run_program("KVTOOL", *arguments).stderr.decode()
        return self.contents()

    def assert_refused(self, name, contents, complaint, *options):
        self.assert_fails(["load", "new", self.write(name, contents), *options], 2, complaint)
        self.assertFalse((self.home / "new").exists())


class CsvTest(FormatTest):
    def test_every_way_of_saving_gives_the_same_store(self):
        for separator, line_end, quoting in itertools.product(
            ",;\t", ["\n", "\r\n", "\r"], [csv.QUOTE_MINIMAL, csv.QUOTE_ALL]
        ):
            text = io.StringIO()
            for row in FRUIT.items():
                csv.writer(text, delimiter=separator, quoting=quoting).writerow(map(bytes.decode, row))
            saved = text.getvalue().replace("\r\n", line_end).encode()
            self.assertEqual(self.loaded("a.csv", saved), FRUIT, saved)
        for saved in [
            CSV[:-1],
            b"\xef\xbb\xbf" + CSV,
            b"\xef\xbb\xbf\r\n \nKEY,Value\n\n,\n" + CSV + b"\n,\n\t\n",
            b"sep=,\r\n" + CSV,
        ]:
            self.assertEqual(self.loaded("A.CSV", saved), FRUIT, saved)

    def test_the_first_row_is_data_unless_it_is_named(self):
        text = b"name,colour\nfig,red\n"
        self.assertEqual(self.loaded("a.csv", text), {b"name": b"colour", b"fig": b"red"})
        named = self.loaded("a.csv", text, "--key", "Colour", "--value", "name")
        self.assertEqual(named, {b"red": b"fig"})

    def test_with_only_a_key_the_value_is_the_record(self):
        self.loaded("a.csv", b'n;id;note\n01;k;"\xff"', "--key", "id", "--exact")
        self.assertEqual(json.loads(self.contents()[b"k"]), {"n": "01", "id": "k", "note": {"base64": "/w=="}})

    def test_the_separator_is_the_one_that_fits_every_row(self):
        self.assertEqual(self.loaded("a.csv", b"a;1,5\nb;2\n"), {b"a": b"1,5", b"b": b"2"})
        self.assert_refused("a.csv", b"a;1,5\nb;2,5\n", "commas or by semicolons.*--separator")
        self.assertEqual(self.loaded("a.csv", b"sep=;\na;1,5", "--separator", ";"), {b"a": b"1,5"})

    def test_a_key_keeps_its_spaces_with_one_warning(self):
        self.assertEqual(self.loaded("a.csv", b"a,b\nc ,d\n e,f").keys(), {b"a", b"c ", b" e"})
        self.assertRegex(self.warnings, r"\Akvtool: warning: a.csv, line 2: a key starts .*\n\Z")

    def test_what_looks_like_a_mistake_needs_exact(self):
        for name, contents, complaint, key, value in [
            ("a.csv", b"a,b\ncaf\xe9,c\n", "line 2: this is not UTF-8", b"caf\xe9", b"c"),
            ("a.csv", b"key, value\na, b\n", "line 1: a space follows", b"a", b" b"),
            ("a.csv", b"My fruit,\n,\nname,colour\n", "line 1: .*title", b"My fruit", b""),
            ("a.csv", b'"Fruit";""\n"2024";""\n"a";"b"\n', "line 1: .*title", b"Fruit", b""),
            ("a.tsv", b"\tMy fruit\nname\tcolour\n", "line 1: .*title", b"", b"My fruit"),
            ("a.csv", b"key,colour\na,b\n", "line 1: .*header", b"key", b"colour"),
            ("a.csv", b"id,value\na,b\n", "line 1: .*header", b"id", b"value"),
            ("a.csv", b"key,value\n,kg\n", "line 2: the key is empty", b"", b"kg"),
            ("a.csv", b"key,value\na,b\nKey,Value\n", "line 3: .*joined", b"Key", b"Value"),
        ]:
            self.assert_refused(name, contents, complaint + ".*--exact")
            self.assertEqual(self.loaded(name, contents, "--exact")[key], value)
        self.assert_refused("a", b"caf\xe9\n", "not UTF-8", "--format", "lines")
        self.assert_refused("a.csv", b"id,n\n1,2\nid,n\n", "line 3: .*joined", "--key", "id")
        self.assert_refused("a.csv", b"id,n\n1,2\nTotal,2\n\n", "line 3: .*total", "--key", "id")
        self.assertEqual(len(self.loaded("a.csv", b"id,n\ntotal,2\n1,2\n", "--key", "id")), 2)
        self.assertEqual(self.loaded("a.csv", b"a,\nb,\n"), {b"a": b"", b"b": b""})

    def test_the_header_may_have_the_value_first(self):
        self.assertEqual(self.loaded("a.csv", b"Value,Key\na,b\n"), {b"b": b"a"})

    def test_a_second_header_is_known_in_any_order_and_quoting(self):
        for second in (b"name,id", b'"id","name"'):
            joined = b"id,name\n1,Al\n" + second + b"\n2,Bo\n"
            self.assert_refused("a.csv", joined, "line 3: .*like a header", "--key", "id")

    def test_joined_files_may_each_have_a_byte_order_mark(self):
        for name, first, second, *options in [
            ("csv", b"a,1\n", b'"b",2\n'),
            ("csv", b"key,value\r\na,1\r\n", b"\r\nkey,value\r\nb,2\r\n"),
            ("csv", b"k,v\na,1\n", b"v,k\n2,b\n", "--key", "k", "--value", "v"),
            ("tsv", b"a\t1\n", MARK + b"key\tvalue\nb\t2\n"),
            ("jsonl", b'{"key":"a","value":1}\n', b'{"key":"b","value":2}\n'),
            ("ldb", b"0x61 : 0x31\n", b"0x62 : 0x32\n"),
        ]:
            joined = MARK + first + MARK + second
            self.assertEqual(self.loaded("a." + name, joined, *options), {b"a": b"1", b"b": b"2"})
            run_together = first.rstrip() + MARK + second.lstrip()
            self.assert_refused("a." + name, run_together, "byte order mark", *options)
        self.assert_refused("a", b"a" + MARK + b"b\n", "byte order mark", "--format", "lines")
        for size in range(65530, 65537):  # where the buffer ends
            joined = b"a" * size + b"\n" + MARK + b"b\n"
            self.assertEqual(self.loaded("a", joined, "--format", "lines").keys(), {b"a" * size, b"b"})
        self.assertEqual(self.loaded("a.csv", b'a,"\n' + MARK + b'"\n'), {b"a": b"\n" + MARK})

    def test_tsv_as_a_spreadsheet_quotes_it(self):
        for first in (b'say "hi"', b"one\ntwo", b"one\r\n\r\ntwo", b"a\tb"):
            pairs = {b"a": b"plain", b"b": first, b"c": b"red, ripe", b"d": b'5" wide'}
            for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
                text = io.StringIO()
                rows = [("key", "value")] + [(k.decode(), v.decode()) for k, v in pairs.items()]
                csv.writer(text, "excel-tab", quoting=quoting).writerows(rows)
                self.assertEqual(self.loaded("a.tsv", text.getvalue().strip().encode()), pairs)

    def test_quotes_in_tsv_that_could_be_either_must_be_settled(self):
        for contents, quoted, text in [
            (b'a\t"red, ripe"', b"red, ripe", b'"red, ripe"'),
            (b'a\t"\r\nb\t"\r\n', b"\r\nb\t", b'"'),
        ]:
            self.assert_refused("a.tsv", contents, "line 1: .*--quotes excel or --quotes text")
            self.assertEqual(self.loaded("a.tsv", contents, "--quotes", "excel")[b"a"], quoted)
            self.assertEqual(self.loaded("a.tsv", contents, "--quotes", "text")[b"a"], text)
        self.assert_refused("a.tsv", b'a\t"open', "never closed.*--quotes text")

    def test_quotes_in_tsv_are_text(self):
        self.assertEqual(self.loaded("a.tsv", b'"a\t5" \n"b"\t""'), {b'"a': b'5" ', b'"b"': b'""'})

    def test_mistakes_are_named_with_their_line(self):
        for contents, complaint in [
            (CSV.decode().encode("utf-16"), "line 1: .*UTF-16"),
            (CSV.decode().encode("utf-16-le"), "line 1: .*UTF-16"),
            (b"My fruit\nkey,value\na,b\n", "line 1: .*title"),
            (b"My fruit,\n\nkey,value\na,b\n", "line 3: .*title"),
            (CSV + b"\r\nkiwi\r\n", "line 7: 1 column where line 1 has 2"),
            (CSV + b"kiwi,green,brown\n", "line 6: 3 columns"),
            (CSV + b'kiwi,"green\nlime,green\n', "line 6: a quote is never closed"),
            (b'disk,5" wide\n', "line 1: a quote is out of place"),
            (b"id,name,colour\n", 'line 1: .*"id", "name", "colour".*--key'),
            (b"k" * 65537 + b",v\n", "line 1: .*65536"),
        ]:
            self.assert_refused("a.csv", contents, "a.csv, " + complaint)
        self.assert_refused("a.csv", b"id,name\n", 'no column is called "x".*"id"', "--key", "x")
        self.assert_refused("a.csv", b"id,id\n", "2 columns are called", "--key", "id")
        self.assert_refused("a.txt", CSV, "cannot tell the format of a.txt")


class JsonLinesTest(FormatTest):
    def test_nothing_is_retyped(self):
        deep = b"[" * 100_000 + b"]" * 100_000
        pairs = {
            b"123456789012345678901234567890": b"1.50",
            b"-0": b'{"a": [1e3, null, "}"]}',
            b"1E2": b"true",
            b"7": deep,
            b"8": b'{"base64": "AA==", "more": 1}',
            b"9": b'{"in": {"base64": "AA=="}}',
        }
        text = b"".join(b'{ "Value" : %s , "key":%s}\r\n\n' % (v, k) for k, v in pairs.items())
        self.assertEqual(self.loaded("a.jsonl", b"\xef\xbb\xbf" + text), pairs)

    def test_members_can_be_named(self):
        line = b'{"id": "k", "n": 1, "tags": ["a"]}'
        self.assertEqual(self.loaded("a.jsonl", line, "--key", "id"), {b"k": line})
        self.assertEqual(self.loaded("a", line, "--key", "n", "--value", "tags"), {b"1": b'["a"]'})

    def test_mistakes_are_named_with_their_line(self):
        for line, complaint in [
            (b'{"key": "a", "value": ', "not JSON at byte"),
            (b'{"key": "a", "value": "b"} {}', "not JSON"),
            (b'{"key": "\xff", "value": "b"}', "not JSON.*UTF-8"),
            (b'[{"key": "a", "value": "b"}]', "not a JSON object"),
            (b"5", "not a JSON object"),
            (b'{"key": null, "value": "b"}', "the key is"),
            (b'{"key": "a"}', 'no member is called "value"'),
            (b'{"key": "a", "key": "b"}', "2 members are called"),
            (b'{"key": "a", "value": "b", "c": 1}', '.*"c".*--key'),
            (b'{"key": {"base64": "?"}, "value": ""}', ".*not base64"),
        ]:
            self.assert_refused("a.jsonl", b'{"key":1,"value":2}\n' + line, "line 2: " + complaint)


class RoundTripTest(FormatTest):
    def fill(self, pairs):
        rows = b"".join(b'"%s","%s"\n' % (k.hex().encode(), v.hex().encode()) for k, v in pairs.items())
        self.assertEqual(self.loaded("hex.csv", rows, "--hex"), pairs)

    def random_pairs(self, pieces):
        chance = random.Random(3)

        def field():
            return b"".join(chance.choices(pieces, k=chance.randrange(4)))

        return {**{field(): field() for _ in range(2000)}, b"key": b"value", b"": b""}

    def assert_round_trip(self, pairs, name, *options):
        self.fill(pairs)
        dumped = self.kvtool("dump", "db", "--format", name, *options)
        self.assertEqual(self.loaded("dumped." + name, dumped, *options), pairs, name)
        return dumped

    def test_any_bytes(self):
        pairs = self.random_pairs([bytes([byte]) for byte in range(256)] + ["é\u202e".encode()])
        self.assertRegex(self.assert_round_trip(pairs, "jsonl").decode(), "^[^\x1b\x7f\u202e]*$")
        self.assert_round_trip(pairs, "ldb")
        self.assert_round_trip(pairs, "csv", "--hex")

    def test_any_text(self):
        pieces = [piece.encode() for piece in 'a,;" \\é\x1b\ufeff#']
        pairs = self.random_pairs(pieces + [b"a\n", b"a\r", b"a\t"])
        dumped = self.assert_round_trip(pairs, "csv")
        rows = list(csv.reader(io.StringIO(dumped.decode(), newline="")))[1:]
        self.assertEqual({key.encode(): value.encode() for key, value in rows}, pairs)
        self.assert_round_trip({**self.random_pairs(pieces), b"": b" "}, "tsv")

    def test_a_format_says_what_it_cannot_carry(self):
        for name, key, value in [
            ("csv", b"k", b"\xff"),
            ("csv", b"\0", b"v"),
            ("tsv", b"k", b"a\tb"),
            ("tsv", b"a\r", b"v"),
            ("tsv", b"", b""),
        ]:
            self.fill({key: value})
            result = self.run_program("KVTOOL", "dump", "db", "--format", name, status=2)
            self.assertRegex(result.stderr, b"cannot carry.*--format jsonl")

    def test_a_formula_stops_the_dump_unless_it_is_settled(self):
        self.fill({b"-5": b"-1.5e3", b"-": b"+7"})
        self.assertEqual(self.kvtool("dump", "db", "--format=csv"), b"key,value\n-,+7\n-5,-1.5e3\n")
        for formula in (b"=1+1", b"-1+1", b"+A1", b"@SUM(A1)", b"-inf", b" =1"):
            self.fill({b"-5": b"5", b"k": formula})
            for name, separator in (("csv", b","), ("tsv", b"\t")):
                dump = ["dump", "db", "--format", name]
                self.assert_fails(dump, 2, "--for-spreadsheet.*--exact")
                self.assertIn(separator + formula + b"\n", self.kvtool(*dump, "--exact"))
                defused = b"\n-5%s5\nk%s'%s\n" % (separator, separator, formula)
                self.assertIn(defused, self.kvtool(*dump, "--for-spreadsheet"))
        self.assert_fails(["dump", "db", "--for-spreadsheet"], 2, "for csv and tsv")

    def ldb(self, *arguments, **options):
        command = ["ldb", "--db=rocks", "--hex", *arguments]
        return subprocess.run(command, cwd=self.home, check=True, stdout=subprocess.PIPE, **options)

    def test_through_the_real_ldb(self):
        pairs = self.random_pairs([bytes([byte]) for byte in range(256)] + [b" ==> "])
        self.fill(pairs)
        dumped = self.kvtool("dump", "db", "--format", "ldb")
        self.ldb("load", "--create_if_missing", input=dumped)
        self.assertEqual(self.ldb("dump").stdout.strip(), dumped.strip())
        for command in ("dump", "scan"):
            self.assertEqual(self.loaded("from.txt", self.ldb(command).stdout), pairs)

    def test_ldb_text_that_is_cut_or_not_in_hex_is_refused(self):
        self.assert_refused("a.txt", b"0x61 ==> 0x62\nKeys in range: 2\n", "line 2: ldb counted 2")
        self.assert_refused("a.txt", b"0x61 ==> 0x6\n", "line 1: .*hexadecimal")
        self.assert_refused("a.txt", b"a ==> b\n", "line 1: .*--hex", "--format", "ldb")
        for contents in (b"0x61 ==> 0x62", b"Keys in range: 0\n0x61 ==> 0x62\n"):
            self.assert_refused("a.txt", contents, "cut short")
        self.assertEqual(self.loaded("a.ldb", b"Keys in range: 0\n"), {})

    def test_a_pipe_that_failed_makes_no_database(self):
        self.assert_refused("a.txt", b"\n", "ldb failed", "--format", "ldb")
        for options in ([], ["--format=ldb"], ["--format=csv"], ["--format=tsv"]):
            self.assert_fails(["load", "new", "-", *options], 2, "failed", input=b"")
        self.assertFalse((self.home / "new").exists())
        self.kvtool("load", "new", "-", "--format=jsonl", input=b"")
        self.assertEqual(self.contents("new"), {})

    def test_rocksdb_is_recognised_and_left_alone(self):
        self.ldb("load", "--create_if_missing", "--compact", input=b"0x61 ==> 0x62\n")
        (table,) = self.home.glob("rocks/*.sst")
        shutil.copy(table, self.home / "t.sst")
        self.kvtool("put", "db", "k", "v")
        before = self.files()
        lines = [line.replace(" ", " rocks ", 1) for line in ("put k v", "load t.sst", "get k")]
        lines += ["scan rocks", "verify rocks", "inspect rocks", "repair rocks --out saved"]
        lines += ["inspect t.sst", "dump rocks/CURRENT", "load db rocks", "ingest db t.sst"]
        for line in lines:
            self.assert_fails(line.split(), 2, "RocksDB database.*kvtool import")
        self.assertEqual(self.files(), before)
