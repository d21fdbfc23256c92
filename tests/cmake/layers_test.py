"""Each folder includes only itself and the folders above it in LAYERS."""

import pathlib
import re
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
# A file belongs to the innermost of these that holds it. So a folder that is here only through its
# subfolders, as util/ is, can have no loose files and no other subfolder.
LAYERS = [
    "include",
    "util/base",
    "util/sync",
    "util/memory",
    "util/fs",
    "util/fs/posix",
    "util/kv",
    "util/cache",
    "util/filter",
    "util/filter/library",
    "memtable",
    "table/format",
    "table/read",
    "table/build",
    "table/blob",
    "db/format",
    "db/state",
    "db/files",
    "db/wal",
    "db/version",
    "db/catalog",
    "db/read",
    "db/compaction",
    "db/background",
    "db/write",
    "db/recovery",
    "db/feed",
    "db/engine",
    "db/transaction",
    "db/backup",
    "db/api",
    "db/recovery/salvage",
    "db/admin",
    "bindings/c",
    "bindings/leveldb",
    "bindings/python",
    "bindings/valkey",
    "tools/io/files",
    "tools/io/text",
    "tools/report",
    "tools/io/records",
    "tools/load",
    "tools/import",
    "tools/inspect",
    "tools/kvtool",
    "examples",
    "bench",
    "tests",
]
# The layers in these include only themselves and the public headers.
ON_PUBLIC_HEADERS = ("bindings/",)
# Of the library, tools/ includes only the public headers and this, which passes on one other.
ADMIN_HEADER = ROOT / "db/api/admin.h"
BEHIND_ADMIN_HEADER = ROOT / "util/base/status.h"


def layer_of(path):
    """None for a file in no layer."""
    holders = [layer for layer in LAYERS if path.is_relative_to(ROOT / layer)]
    return max(holders, key=len, default=None)


def forbidden_includes(source, text):
    """The names in `text`, the contents of `source`, that it may not include."""
    own = layer_of(source)
    above = ["include"] if own.startswith(ON_PUBLIC_HEADERS) else LAYERS[: LAYERS.index(own)]
    allowed = [*above, own]
    exception = None
    if own.startswith("tools/"):
        allowed = [layer for layer in allowed if layer.startswith(("include", "tools/"))]
        exception = ADMIN_HEADER
    elif source in (ADMIN_HEADER, BEHIND_ADMIN_HEADER):
        allowed = ["include"]
        exception = BEHIND_ADMIN_HEADER
    found = []
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', text, re.MULTILINE):
        places = [(base / name).resolve() for base in (source.parent, ROOT, ROOT / "include")]
        if any(place.is_file() and place != exception and layer_of(place) not in allowed for place in places):
            found.append(name)
    return found


def sources_in(folder):
    return [path for path in (ROOT / folder).rglob("*") if path.suffix in (".h", ".cc", ".c")]


class LayersTest(unittest.TestCase):
    def test_every_file_is_in_a_layer(self):
        for top in {layer.split("/")[0] for layer in LAYERS}:
            self.assertEqual([path for path in sources_in(top) if layer_of(path) is None], [])

    def test_no_file_includes_a_later_layer(self):
        for layer in LAYERS:
            sources = sources_in(layer)
            self.assertTrue(sources, f"{layer} has no sources")
            for source in sources:
                text = source.read_text(encoding="utf-8")
                self.assertEqual(forbidden_includes(source, text), [], source)

    def test_the_check_finds_loose_files(self):
        for name in ("util/a.h", "table/a.cc", "util/unlisted/a.h", "bindings/a.cc", "tools/a.cc"):
            self.assertIsNone(layer_of(ROOT / name), name)

    def test_the_check_tells_allowed_from_forbidden(self):
        for source, include, allowed in [
            ("table/read/a.cc", '"util/base/status.h"', True),
            ("util/base/a.cc", '"siftdb/db.h"', True),
            ("util/base/a.cc", '"table/read/table.h"', False),
            ("util/base/a.cc", '"../../table/read/table.h"', False),
            ("util/base/a.cc", '"../filter/bloom.h"', False),
            ("util/base/a.cc", '"util/sync/mutex.h"', False),
            ("util/fs/a.cc", '"posix/files.h"', False),
            ("table/read/a.cc", '"table/build/table_builder.h"', False),
            ("include/siftdb/a.h", "<util/base/status.h>", False),
            ("bindings/c/a.cc", '"siftdb/db.h"', True),
            ("bindings/c/a.cc", '"bindings/c/handles.h"', True),
            ("bindings/c/a.cc", '"util/base/status.h"', False),
            ("tools/load/a.cc", '"db/api/admin.h"', True),
            ("tools/load/a.cc", '"tools/report/cell.h"', True),
            ("tools/load/a.cc", '"tools/kvtool/command.h"', False),
            ("tools/load/a.cc", '"db/api/open.h"', False),
            ("tools/load/a.cc", '"util/base/coding.h"', False),
            ("db/api/admin.h", '"db/version/version.h"', False),
            ("db/engine/a.cc", '"db/recovery/salvage/inventory.h"', False),
        ]:
            found = forbidden_includes(ROOT / source, f"#include {include}\n")
            self.assertEqual(not found, allowed, (source, include))
