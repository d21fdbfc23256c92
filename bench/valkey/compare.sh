#!/usr/bin/env bash
# Usage: bench/valkey/compare.sh [--members N] [--only NAME...]
# Installs what is missing, and measures the module beside Valkey's own sets and Kvrocks. Builds the
# module unless SIFTDB_VALKEY_MODULE names one. The servers' files go under TMPDIR.
set -euo pipefail
# shellcheck source=bindings/valkey/environment.sh
source "$(dirname -- "$(readlink -f -- "$0")")/../../bindings/valkey/environment.sh"

require_module "${SIFTDB_VALKEY_MODULE:-}"
require_conda kvrocks kvrocks
require_valkey
PYTHONPATH=$source_dir/bindings/valkey exec python -B "$source_dir/bench/valkey/compare.py" "$@"
