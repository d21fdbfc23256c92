#!/usr/bin/env bash
# Usage: tools/test.sh [CMAKE_OPTION...]
# Installs what is missing, builds everything and runs the tests.
set -euo pipefail
# shellcheck source=tools/build.sh
source "$(dirname -- "$(readlink -f -- "$0")")/build.sh"

require_build_packages rocksdb-tools wamerican-huge
configure "$@"
build all
run_tests
