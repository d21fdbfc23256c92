#!/usr/bin/env bash
# Usage: tools/test_valkey.sh [MODULE [PYTEST_OPTION...]]
# Installs what is missing, and tests the module on real Valkey and Redis servers. Builds the module
# unless it is given.
set -euo pipefail
# shellcheck source=bindings/valkey/environment.sh
source "$(dirname -- "$(readlink -f -- "$0")")/../bindings/valkey/environment.sh"

require_module "${1:-}"
require_packages redis-server
# Ahead of conda's programs, since Valkey may also go by this name.
SIFTDB_REDIS_SERVER=$(type -P redis-server)
SIFTDB_BUILD_DIR=$(realpath -m -- "$build_dir")
export SIFTDB_REDIS_SERVER SIFTDB_BUILD_DIR PYTHONDONTWRITEBYTECODE=1
require_valkey

cd "$source_dir"
sources=(bindings/python/siftdb/cluster.py bindings/valkey/*.py bench/valkey/*.py)
ruff check --no-cache "${sources[@]}" tests/bindings/valkey
# The class is checked as a module of its own, since it must need nothing else of its package.
MYPYPATH=bindings/python/siftdb:bindings/valkey mypy --strict --explicit-package-bases \
  --cache-dir="$SIFTDB_BUILD_DIR/valkey/mypy" "${sources[@]}"
# The tests mostly wait, so they get more processes than there are cores.
pytest --quiet -p no:cacheprovider --numprocesses=$((jobs + 1)) tests/bindings/valkey "${@:2}"
