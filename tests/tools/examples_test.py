"""The programs in examples/."""

import random
import re
import shutil

from programs import ProgramTest, rows


class DemoTest(ProgramTest):
    def demo(self, contents, status=0):
        shutil.rmtree(self.home / "db", ignore_errors=True)
        (self.home / "keys.txt").write_bytes(contents)
        return self.run_program("DEMO", "keys.txt", "db", status=status)

    def stored_keys(self):
        return [key for key, _ in rows(self.kvtool("scan", "db"))]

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
