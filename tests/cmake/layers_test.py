"""Each folder includes only itself and the folders above it in LAYERS."""

import pathlib
import re
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
LAYERS = [
    "include",
    "util",
    "util/filter",
    "memtable",
    "table",
    "db",
    "c",
    "tools",
    "examples",
    "bench",
    "tests",
]


def depth(path):
    """The position in LAYERS of the innermost one that holds `path`."""
    return max(i for i, layer in enumerate(LAYERS) if path.is_relative_to(ROOT / layer))


def upward_includes(source, text):
    """The names in `text`, the contents of `source`, that it may not include."""
    found = []
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', text, re.MULTILINE):
        places = [(base / name).resolve() for base in (source.parent, ROOT, ROOT / "include")]
        if any(place.is_file() and depth(place) > depth(source) for place in places):
            found.append(name)
    return found


class LayersTest(unittest.TestCase):
    def test_no_file_includes_a_later_layer(self):
        for layer in LAYERS:
            sources = [path for path in (ROOT / layer).rglob("*") if path.suffix in (".h", ".cc", ".c")]
            self.assertTrue(sources, f"{layer} has no sources")
            for source in sources:
                text = source.read_text(encoding="utf-8")
                self.assertEqual(upward_includes(source, text), [], source)

    def test_the_check_tells_allowed_from_forbidden(self):
        for source, include, allowed in [
            ("table/a.cc", '"util/base/status.h"', True),
            ("util/a.cc", '"siftdb/db.h"', True),
            ("util/a.cc", '"table/read/table.h"', False),
            ("util/a.cc", '"../table/table.h"', False),
            ("util/a.cc", '"filter/bloom.h"', False),
            ("include/siftdb/a.h", "<util/base/status.h>", False),
        ]:
            found = upward_includes(ROOT / source, f"#include {include}\n")
            self.assertEqual(not found, allowed, (source, include))
