"""Usage: extract_samples.py MANUAL OUTPUT

Turns the manual's C++ samples into functions, for manual_test.cc to include. The first sample is
the start of every function. A comment "// prints TEXT" is one line of a sample's expected output.
"""

import json
import pathlib
import re
import sys


def samples_in(path):
    """Yields each sample's first line number, and its code with a directive that gives that line."""
    text = path.read_text()
    for match in re.finditer(r"^```cpp\n(.*?)^```$", text, re.DOTALL | re.MULTILINE):
        line = text.count("\n", 0, match.start(1)) + 1
        yield line, f"#line {line} {json.dumps(str(path))}\n{match[1]}"


def main():
    manual, output = map(pathlib.Path, sys.argv[1:])
    (_, start), *samples = samples_in(manual)
    functions, rows = [], []
    for line, code in samples:
        expected = "".join(text + "\n" for text in re.findall(r"// prints (.*)", code))
        functions.append(f"void SampleAtLine{line}() {{\n{start}{code}static_cast<void>(check);\n}}\n")
        rows.append(f"{{{line}, SampleAtLine{line}, {json.dumps(expected)}}},\n")
    source = "".join(functions) + "const std::vector<Sample> kSamples = {\n" + "".join(rows) + "};\n"
    if not output.exists() or output.read_text() != source:
        output.write_text(source)


if __name__ == "__main__":
    main()
