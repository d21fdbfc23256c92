"""The work of tools/cluster_demo.sh. Its arguments are the server, the module and the file."""

import contextlib
import io
import itertools
import runpy
import signal
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import redis
from local_servers import Cluster

# With the package installed, this is `from siftdb.cluster import ClusterSet`.
ClusterSet = runpy.run_path(str(Path(__file__).parents[1] / "python/siftdb/cluster.py"))[
    "ClusterSet"
]

LINES_AT_ONCE = 20_000


def lines_of(text: Iterable[str]) -> Iterator[str]:
    """Those that are not blank, without their ends."""
    for number, line in enumerate(text, start=1):
        if "\0" in line:
            raise UnicodeError(f"line {number} has a NUL byte, as UTF-16 would")
        if not line.isspace():
            yield line.removesuffix("\n")


def print_new_lines(cluster: Cluster, lines: Iterator[str]) -> None:
    seen = ClusterSet(cluster.connect(), "lines", key_count=64, replicas=1)
    is_terminal = sys.stdout.isatty()
    line_count = 0
    while batch := list(itertools.islice(lines, LINES_AT_ONCE)):
        for line in itertools.compress(batch, seen.put_many_if_absent(batch)):
            # A line must not be able to drive the terminal.
            shown = repr(line) if is_terminal and not line.isprintable() else line
            sys.stdout.buffer.write(f"{shown}\n".encode())
        line_count += len(batch)
    sys.stdout.flush()
    print(f"{seen.count()} of {line_count} lines were new.", file=sys.stderr)


def main(server: str, module: str, file: str) -> None:
    for ending in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):  # so that the servers are stopped
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    with contextlib.ExitStack() as stack:
        stream = sys.stdin.buffer if file == "-" else stack.enter_context(open(file, "rb"))
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="siftdb-")))
        cluster = Cluster(stack, [server, "--loadmodule", module], directory, save="")
        ports = ", ".join(str(node.port) for node in cluster.nodes)
        print(f"Three primaries and three replicas are on the ports {ports}.", file=sys.stderr)
        print_new_lines(cluster, lines_of(io.TextIOWrapper(stream, encoding="utf-8-sig")))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except BrokenPipeError:
        sys.exit(128 + signal.SIGPIPE)
    except UnicodeError as error:
        sys.exit(f"cluster_demo: the input must be UTF-8 text: {error}")
    except (OSError, redis.RedisError) as error:
        sys.exit(f"cluster_demo: {error}")
