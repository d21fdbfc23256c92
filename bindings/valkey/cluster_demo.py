"""The work of tools/cluster_demo.sh. Its arguments are the server, the module and the file."""

import contextlib
import itertools
import runpy
import signal
import sys
import tempfile
from pathlib import Path
from typing import BinaryIO

import redis
from local_servers import Cluster

# With the package installed, this is `from siftdb.cluster import ClusterSet`.
ClusterSet = runpy.run_path(str(Path(__file__).parents[1] / "python/siftdb/cluster.py"))[
    "ClusterSet"
]

LINES_AT_ONCE = 20_000


def print_new_lines(cluster: Cluster, lines: BinaryIO) -> None:
    seen = ClusterSet(cluster.connect(), "lines", key_count=64, replicas=1)
    line_count = 0
    while batch := [line.removesuffix(b"\n") for line in itertools.islice(lines, LINES_AT_ONCE)]:
        flags = seen.put_many_if_absent(batch)
        sys.stdout.buffer.writelines(line + b"\n" for line in itertools.compress(batch, flags))
        line_count += len(batch)
    sys.stdout.flush()
    print(f"{seen.count()} of {line_count} lines were new.", file=sys.stderr)


def main(server: str, module: str, file: str) -> None:
    for ending in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):  # so that the servers are stopped
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    with contextlib.ExitStack() as stack:
        lines = sys.stdin.buffer if file == "-" else stack.enter_context(open(file, "rb"))
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="siftdb-")))
        cluster = Cluster(stack, [server, "--loadmodule", module], directory, save="")
        ports = ", ".join(str(node.port) for node in cluster.nodes)
        print(f"Three primaries and three replicas are on the ports {ports}.", file=sys.stderr)
        print_new_lines(cluster, lines)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except BrokenPipeError:
        sys.exit(128 + signal.SIGPIPE)
    except (OSError, redis.RedisError) as error:
        sys.exit(f"cluster_demo: {error}")
