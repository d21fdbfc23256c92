"""Every fenced block in the docs is some test's to run, and every link leads somewhere."""

import re
import unittest

import pages

# (page, language): the test, under tests/, that takes such blocks from the page. "*" is any other.
RUN_BY = {
    ("*", "sh"): "docs/commands_test.py",
    ("*", "console"): "docs/commands_test.py",
    ("README.md", "cpp"): "examples/examples_test.py",  # as examples/quick_start.cc
    ("using.md", "cpp"): "docs/manual_test.cc",
    ("transactions.md", "cpp"): "docs/manual_test.cc",
    ("changes.md", "cpp"): "docs/manual_test.cc",
    ("filters.md", "cpp"): "docs/manual_test.cc",
    ("filter-formats.md", "python"): "util/filter/formats_test.py",
    ("installing.md", "sh"): "cmake",
    ("installing.md", "cmake"): "cmake",
    ("c.md", "c"): "cmake",
    ("c.md", "sh"): "cmake",
}
DIAGRAMS = {("architecture.md", ""), ("formats.md", "")}


def runner_of(path, language):
    return RUN_BY.get((path.name, language)) or RUN_BY.get(("*", language))


def prose(path):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", path.read_text(encoding="utf-8"))


def anchors(path):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(path))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class PagesTest(unittest.TestCase):
    def test_every_block_has_a_test(self):
        untested = [
            f"{path.name}:{line}: {language or 'no language'}"
            for path in pages.paths()
            for language, line, _ in pages.blocks(path)
            if not runner_of(path, language) and (path.name, language) not in DIAGRAMS
        ]
        self.assertEqual(untested, [])
        for runner in RUN_BY.values():
            self.assertTrue((pages.ROOT / "tests" / runner).exists(), runner)

    def test_the_readme_shows_the_quick_start(self):
        blocks = pages.blocks(pages.ROOT / "README.md")
        shown = [text for language, _, text in blocks if language == "cpp"]
        self.assertEqual(shown, [(pages.ROOT / "examples/quick_start.cc").read_text()])

    def test_every_relative_link_resolves(self):
        broken = []
        for path in pages.paths():
            for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(path)):
                file, _, anchor = link.partition("#")
                target = path.parent / (file or path.name)
                if not target.exists() or (anchor and anchor not in anchors(target)):
                    broken.append(f"{path.name}: {link}")
        self.assertEqual(broken, [])
