#!/usr/bin/env bash
# Usage: tools/test.sh [CMAKE_OPTION...]
# Installs what is missing, builds everything and runs the tests.
set -euo pipefail
# shellcheck source=tools/build.sh
source "$(dirname -- "$(readlink -f -- "$0")")/build.sh"

require_build_packages rocksdb-tools wamerican-huge python3-snappy python3-xxhash pkgconf dpkg-dev file
configure "$@"
build all
run_tests
