#!/usr/bin/env bash
# Installs what is missing, builds, and shows on a file of keys what the filters save.
set -euo pipefail
# shellcheck source=tools/build.sh
source "$(dirname -- "$(readlink -f -- "$0")")/build.sh"

usage="Usage: $0 [FILE]
Stores half the lines of FILE, and looks up the other half with and without filters.
FILE is Debian's wamerican-huge word list by default; - is standard input."

case $#:${1:-} in
  1:-h | 1:--help) echo "$usage" && exit ;;
  0:) require_build_packages wamerican-huge ;;
  1:*) require_build_packages ;;
  *) echo "$usage" >&2 && exit 2 ;;
esac
file=${1-/usr/share/dict/american-english-huge}
if [[ $file != - && ! -r $file ]]; then
  echo "$0: cannot read $file" >&2
  exit 2
fi

# Standard output is kept for the results, and standard input for the keys.
{ configure -DSIFTDB_BUILD_KVTOOL=ON && build siftdb_demo kvtool; } >&2 </dev/null || exit 2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$build_dir/examples/siftdb_demo" "$file" "$scratch/db"

tables=("$scratch"/db/*.sst)
printf '\n$ kvtool inspect %s\n' "${tables[0]##*/}"
"$build_dir/tools/kvtool" inspect "${tables[0]}"
