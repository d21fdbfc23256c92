#!/usr/bin/env bash
# Usage: tools/cluster_demo.sh [FILE [MODULE]]
# Starts three Valkey primaries and three replicas on loopback, prints each line of FILE the first
# time that they see it, and stops them. Without FILE, or for -, it reads standard input. Installs
# what is missing, and builds the module unless it is given. FILE is UTF-8; blank lines are skipped.
set -euo pipefail
# shellcheck source=bindings/valkey/environment.sh
source "$(dirname -- "$(readlink -f -- "$0")")/../bindings/valkey/environment.sh"

file=${1:--}
if [[ $file == -h || $file == --help ]]; then
  sed -n '2,5s/^# //p' "$0"
  exit
fi
[[ $file == - || (-r $file && ! -d $file) ]] || { echo "Cannot read the file $file" >&2 && exit 1; }

# Installers must not take the lines.
{
  require_module "${2:-}"
  if has_command micromamba; then
    require_valkey
    server=valkey-server python=python
  else
    echo "Without micromamba there is no Valkey to be had, so this uses Redis." >&2
    require_packages redis-server python3-redis
    server=redis-server python=/usr/bin/python3
  fi
} </dev/null
exec "$python" -B "$source_dir/bindings/valkey/cluster_demo.py" "$server" "$SIFTDB_VALKEY_MODULE" "$file"
