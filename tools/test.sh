#!/usr/bin/env bash
# Usage: tools/test.sh [CMAKE_OPTION...]
# Installs what is missing, builds everything and runs the tests.
# shellcheck disable=SC2119  # the options are for `configure` alone
set -euo pipefail
# shellcheck source=tools/build.sh
source "$(dirname -- "$(readlink -f -- "$0")")/build.sh"

require_test_packages
configure "$@"
build all
run_tests
