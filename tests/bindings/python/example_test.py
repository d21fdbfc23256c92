"""examples/dedup_corpus.py, the benchmark, and the samples in docs/python.md."""

import json
import pathlib
import random
import re
import signal
import subprocess
import sys

import pytest

ROOT = pathlib.Path(__file__).parents[3]
EXAMPLE = ROOT / "examples/dedup_corpus.py"
CORPUS = '{"text": "é", "id": 1}\n{"text": "b", "id": 2}\n{"id": 3, "text": "\\u00e9"}\n'
KEPT = b"".join(CORPUS.encode().splitlines(keepends=True)[:2])

# Runs the example in small batches, and kills it between an output write and its commit.
KILLED = """
import os, runpy, sys
when, count = sys.argv.pop(1), int(sys.argv.pop(1))
def fsync(descriptor):
    global count
    if (count := count - 1) == 0:
        if when == "torn":
            os.write(descriptor, b'{"text": "half a rec')
        os.kill(os.getpid(), 9)
os.fsync = fsync
main = runpy.run_path(sys.argv.pop(1))["main"]
main.__globals__["BATCH_BYTES"] = 2000
main()
"""


@pytest.fixture
def dedup(tmp_path):
    def run(corpus, *options, through=()):
        (tmp_path / "in").write_bytes(corpus)
        command = [sys.executable, *through, EXAMPLE, "in", "out", *options]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, timeout=60, check=False
        )

    return run


@pytest.mark.parametrize(
    "corpus",
    [CORPUS, "\ufeff" + CORPUS.replace("\n", "\r\n"), CORPUS.replace("\n", "\n \n"), CORPUS[:-1]],
)
def test_a_corpus_as_people_save_it_gives_the_clean_result(dedup, tmp_path, corpus):
    for _ in range(2):
        assert "kept 2 records" in dedup(corpus.encode()).stderr
        assert (tmp_path / "out").read_bytes() == KEPT


@pytest.mark.parametrize(
    ("corpus", "cause"),
    [
        (CORPUS.encode("utf-16"), "line 1: .*UTF-16"),
        (CORPUS.encode("latin-1"), "line 1: .*utf-8"),
        (CORPUS.replace("\n", "\r").encode(), "line 1: .*LF or CRLF"),
        (CORPUS.encode()[:-5], "line 3: not one JSON value"),
        (KEPT + b'{"body": ""}', "line 3: .*'text'; see --field"),
    ],
)
def test_a_bad_line_is_named_and_can_be_mended(dedup, tmp_path, corpus, cause):
    ended = dedup(corpus)
    assert ended.returncode == 1 and re.search(cause, ended.stderr)
    assert dedup(CORPUS.encode()).returncode == 0 and (tmp_path / "out").read_bytes() == KEPT


def test_it_refuses_what_would_lose_records(dedup, tmp_path):
    dedup(CORPUS.encode())
    assert "not those of the earlier run" in dedup(b'{"text": "new"}\n' + CORPUS.encode()).stderr
    assert "had --field text" in dedup(CORPUS.encode(), "--field", "id").stderr
    assert "not from an earlier run" in dedup(CORPUS.encode(), "--state", "other").stderr
    assert (tmp_path / "out").read_bytes() == KEPT
    (tmp_path / "out").write_bytes(KEPT[:5])
    assert "has lost records" in dedup(CORPUS.encode()).stderr


def test_kills_neither_lose_nor_repeat_a_record(dedup, tmp_path):
    generator, lines, first = random.Random(1), [], {}
    for number in range(3000):
        text = str(generator.randrange(1500))
        lines.append(json.dumps({"id": number, "text": text}).encode() + b"\n")
        first.setdefault(text, lines[-1])
    for when, count in [("whole", 1), ("torn", 3), ("torn", 1), ("whole", 7), ("torn", 12)]:
        killed = dedup(b"".join(lines), through=["-c", KILLED, when, str(count)])
        assert killed.returncode == -signal.SIGKILL
    assert dedup(b"".join(lines)).returncode == 0
    assert (tmp_path / "out").read_bytes() == b"".join(first.values())


def test_the_benchmark_gets_right_answers_from_each_store():
    command = [sys.executable, "-B", ROOT / "bench/python/compare.py", "--keys=2000", "--rounds=1"]
    table = subprocess.check_output(command, text=True, timeout=60)
    assert "| siftdb |" in table and "| sqlite3 |" in table and "| missing key |" in table


def test_the_samples_print_what_their_comments_say(run_python):
    program = "\n".join(re.findall(r"(?m)^    (.*)", (ROOT / "docs/python.md").read_text()))
    assert "# prints" in program
    assert run_python(program).splitlines() == re.findall(r"# prints (.*)", program)
