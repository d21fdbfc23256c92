#!/usr/bin/env bash
# Usage: tests/fuzz/run.sh [--parallel] BUILD_DIR SECONDS [TARGET...]
# Fuzzes each decoder, or only the named ones, for SECONDS: in turn, or side by side. BUILD_DIR is a
# Clang build with -DSIFTDB_FUZZ=ON -DSIFTDB_SANITIZE=address,undefined. Corpora, logs and failing
# inputs are kept in BUILD_DIR/fuzz, and the next run goes on from there.
set -euo pipefail

parallel=false
if [[ ${1-} == --parallel ]]; then
  parallel=true
  shift
fi
if (($# < 2)) || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
  echo "Usage: $0 [--parallel] BUILD_DIR SECONDS [TARGET...]" >&2
  exit 2
fi
fuzzer=$1/tests/fuzz/siftdb_fuzz work=$1/fuzz seconds=$2 targets=("${@:3}")
if [[ ! -x $fuzzer ]]; then
  echo "$0: there is no $fuzzer: configure with -DSIFTDB_FUZZ=ON and build siftdb_fuzz" >&2
  exit 2
fi
if ((${#targets[@]} == 0)); then
  names=$("$fuzzer" --list)
  mapfile -t targets <<<"$names"
fi

# An input of 4 KiB cannot honestly need 4 MiB at once, so a length field that is believed fails.
fuzz() {
  local log=$work/$1.log
  "$fuzzer" --target="$1" --write-seeds="$work/$1" || return
  if "$fuzzer" --target="$1" -max_total_time="$seconds" -max_len=4096 -malloc_limit_mb=4 \
    -timeout=30 -artifact_prefix="$work/$1-" "$work/$1" >"$log" 2>&1; then
    printf '%-10s %s inputs, reaching %s edges\n' "$1" "$(grep '^accepted' "$log")" \
      "$(grep -oP 'DONE +cov: \K\d+' "$log")"
  else
    tail -n 60 "$log"
    echo "$1 FAILED. To repeat it: $fuzzer --target=$1 -malloc_limit_mb=4 FILE"
    return 1
  fi
}

status=0 running=()
for target in "${targets[@]}"; do
  if $parallel; then
    fuzz "$target" &
    running+=($!)
  else
    fuzz "$target" || status=1
  fi
done
for job in "${running[@]}"; do wait "$job" || status=1; done
exit "$status"
