"""The reader in docs/filter-formats.md, which shares no code with siftdb, reads the golden files."""

import io
import pathlib
import unittest

import pages

HERE = pathlib.Path(__file__).resolve().parent


def documented_reader():
    names = {}
    for language, _, code in pages.blocks(pages.ROOT / "docs/filter-formats.md"):
        if language == "python":
            exec(code, names)
    return names


class FormatsTest(unittest.TestCase):
    def test_the_documented_reader_tells_stored_keys_from_others(self):
        load = documented_reader()["load"]
        for kind in ("bloom", "counting", "cuckoo", "ribbon", "scalable"):
            may_contain = load((HERE / f"data/{kind}.filter").read_bytes())
            answers = [may_contain(b"%d" % number) for number in range(3000)]
            self.assertTrue(all(answers[:1000]), kind)
            self.assertLess(sum(answers[1000:]), 20, kind)  # made for 0.3%

    def test_it_gives_the_answers_that_siftdb_gives_for_a_fuse_filter(self):
        block = io.BytesIO((HERE / "data/fuse.block").read_bytes())
        self.assertEqual(block.read(1), b"\6")
        may_contain = documented_reader()["fuse"](block)
        self.assertEqual(block.read(), b"")
        answers = [may_contain(b"%d" % number) for number in range(70000)]
        self.assertTrue(all(answers[:20000]))
        self.assertEqual(sum(answers[20000:]), 91)
