"""Runs each test on Valkey and on Redis."""

import contextlib
import itertools
import os

import pytest
from local_servers import Cluster, Server

PROGRAMS = {"valkey": "valkey-server", "redis": os.environ["SIFTDB_REDIS_SERVER"]}
DEFAULTS = {"save": "", "repl_diskless_sync_delay": 0, "enable_debug_command": "local"}


@pytest.fixture(params=PROGRAMS)
def flavour(request):
    return request.param


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def command(flavour):
    # A small write buffer, so that a few members reach tables and compactions.
    module = os.environ["SIFTDB_VALKEY_MODULE"]
    return [PROGRAMS[flavour], "--loadmodule", module, "write-buffer-mb", "1"]


@pytest.fixture
def new_server(stack, command, tmp_path):
    """Makes a server that is not yet started."""
    numbers = itertools.count()

    def make(directory=None, **settings):
        directory = directory or tmp_path / f"server{next(numbers)}"
        return Server(stack, command, directory, **DEFAULTS | settings)

    return make


@pytest.fixture
def server(new_server):
    return new_server().start()


@pytest.fixture
def pair(stack, command, tmp_path):
    """A cluster of one primary and its replica."""
    return Cluster(stack, command, tmp_path, primary_count=1, **DEFAULTS)


@pytest.fixture
def cluster(stack, command, tmp_path):
    return Cluster(stack, command, tmp_path, **DEFAULTS, cluster_node_timeout=2000)
