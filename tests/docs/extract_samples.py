"""Usage: extract_samples.py OUTPUT

Turns the C++ samples of the manual's pages into functions, for manual_test.cc to include. A
comment "// prints TEXT" is one line of a sample's expected output.
"""

import json
import pathlib
import re
import sys

import pages

INCLUDE = re.compile(r"^#include .*", re.MULTILINE)


def samples_in(name):
    """Yields each sample's place, and its code after a directive that gives that place."""
    path = pages.ROOT / "docs" / name
    for language, line, text in pages.blocks(path):
        if language == "cpp":
            yield f"docs/{name}:{line}", f"#line {line} {json.dumps(str(path))}\n{text}"


def all_samples():
    (_, start), *samples = samples_in("using.md")  # its first sample is the start of the others
    for place, code in [*samples, *samples_in("transactions.md"), *samples_in("changes.md")]:
        yield place, f"{start}{code}static_cast<void>(check);\n"
    yield from samples_in("filters.md")


def main():
    includes, functions, rows = set(), "", ""
    for number, (place, code) in enumerate(all_samples()):
        expected = "".join(text + "\n" for text in re.findall(r"// prints (.*)", code))
        includes.update(INCLUDE.findall(code))
        functions += f"void Sample{number}() {{\n{INCLUDE.sub('', code)}}}\n"
        rows += f"{{{json.dumps(place)}, Sample{number}, {json.dumps(expected)}}},\n"
    source = "".join(line + "\n" for line in sorted(includes))
    source += f"namespace manual {{\n{functions}"
    source += f"const std::vector<Sample> kSamples = {{\n{rows}}};\n}}\n"
    output = pathlib.Path(sys.argv[1])
    if not output.exists() or output.read_text() != source:
        output.write_text(source)


if __name__ == "__main__":
    main()
