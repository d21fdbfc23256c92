"""The programs in examples/."""

import os
import pathlib
import random
import re
import shutil
from unittest import mock

from programs import ProgramTest


class DemoTest(ProgramTest):
    def demo(self, contents, status=0):
        shutil.rmtree(self.home / "db", ignore_errors=True)
        (self.home / "keys.txt").write_bytes(contents)
        return self.run_program("DEMO", "keys.txt", "db", status=status)

    def stored_keys(self):
        return list(self.contents())

    def test_filters_spare_the_blocks_of_several_tables(self):
        lines = [b"word%05d" % number for number in range(10_000)]
        report = self.demo(b"\n".join(random.Random(1).sample(lines * 2, 20_000))).stdout.decode()

        stored = self.stored_keys()
        self.assertEqual((len(stored), stored[0], stored[-1]), (5000, lines[0], lines[-1]))
        self.assertEqual(len(list(self.home.glob("db/*.sst"))), 3)
        blocks = dict(re.findall(r"absent, (\w+) filters +5000 +\S+ +\S+ +(\d+)", report))
        self.assertGreater(int(blocks["without"]), 2.9 * 5000)
        self.assertLess(int(blocks["with"]), 0.05 * 5000)
        self.assertRegex(report, rf"False-positive rate: [\d.]+% \({blocks['with']} of")
        self.assertRegex(report, r"Filter probe: \w+")

    def test_tiny_files(self):
        for count in range(1, 6):
            report = self.demo(b"".join(b"%d\n" % line for line in range(count))).stdout
            self.assertEqual(len(self.stored_keys()), (count + 1) // 2)
            self.assertNotRegex(report, rb"\b(nan|inf)\b")

    def test_a_long_line_is_named_and_skipped(self):
        result = self.demo(b"a\n" + b"x" * 70_000 + b"\nb\nc\n")
        self.assertRegex(result.stderr, rb"keys.txt, line 2: .*65536 bytes; skipped")
        self.assertEqual(self.stored_keys(), [b"a", b"c"])

    def test_white_space_is_kept_with_a_warning(self):
        self.assertIn(b"white space", self.demo(b"a \nb\nc\n").stderr)
        self.assertEqual(self.stored_keys(), [b"a ", b"c"])
        self.assertEqual(self.demo(b"a b\r\nc\r\n").stderr, b"")

    def test_a_file_without_keys_is_refused_with_the_cause(self):
        for contents, cause in [(b"\r\n", b"no lines"), ("word\n".encode("utf-16"), b"UTF-16")]:
            self.assertIn(cause, self.demo(contents, status=2).stderr)
            self.assertFalse((self.home / "db").exists())

    def test_standard_input(self):
        self.run_program("DEMO", "-", "db", input=b"c\nb\na\n")
        self.assertEqual(self.stored_keys(), [b"a", b"c"])


class QuickStartTest(ProgramTest):
    def test_it_prints_what_its_comments_say(self):
        self.assertEqual(self.run_program("QUICK_START").stdout, b"red\n0\n")
        self.assertEqual(self.kvtool("scan", "fruit"), b"apple\tred\n")


class FilterExamplesTest(ProgramTest):
    def numbers_printed(self, name):
        """Runs the example, which is built beside the quick start and leaves no files."""
        program = pathlib.Path(os.environ["QUICK_START"]).with_name(name)
        with mock.patch.dict(os.environ, EXAMPLE=str(program)):
            report = self.run_program("EXAMPLE").stdout
        self.assertEqual(self.files(), {})
        self.assertRegex(report, rb"of \d+ bytes saved \d+")
        return [int(number) for number in re.findall(rb"\d+", report)]

    def assert_nearly_all(self, count, total, rate):
        """All but the false positives of a filter with that rate, given room for chance."""
        self.assertLessEqual(count, total)
        self.assertGreater(count, total * (1 - 1.5 * rate))

    def test_the_guard_turns_away_only_absent_ids(self):
        lookups, found, _, saved = self.numbers_printed("guarded_backend")
        self.assertEqual(found, lookups // 10)
        self.assert_nearly_all(saved, lookups - found, 0.01)

    def test_the_wary_cache_keeps_the_popular_pages(self):
        requests, eager, wary, _, saved = self.numbers_printed("second_request_cache")
        self.assertGreater(eager, 0.7 * requests)
        self.assertTrue(0.5 * requests < wary < 0.53 * requests, wary)
        self.assertEqual(saved, eager - wary)

    def test_the_blocklist_blocks_exactly_the_listed_urls(self):
        visits, blocked, _, saved = self.numbers_printed("url_blocklist")
        self.assertEqual(blocked, visits // 1000)
        self.assert_nearly_all(saved, visits - blocked, 0.001)

    def test_the_join_is_exact_and_sends_a_tenth_of_the_bytes(self):
        joined, dropped_bytes, filter_bytes, saved = self.numbers_printed("filter_join")
        key_bytes = sum(len(f"customer{n}@example.com\n") for n in range(0, 100_000, 10))
        self.assertEqual(joined, 10_000)
        self.assertEqual(saved, key_bytes - filter_bytes - dropped_bytes)
        self.assertGreater(saved, 0.9 * key_bytes)

    def test_the_feed_repeats_nothing_and_withholds_little(self):
        shown, new, filter_bytes, saved = self.numbers_printed("unseen_feed")
        self.assert_nearly_all(shown, new, 0.01)
        self.assertGreater(saved, 3 * filter_bytes)
