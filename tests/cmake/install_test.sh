#!/usr/bin/env bash
# Usage: install_test.sh CMAKE BUILD_DIR [CMAKE_OPTION...]
# Installs, moves the result, and builds and runs programs that know siftdb only by find_package.
set -euo pipefail
cmake=$1 build_dir=$2
shift 2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
DESTDIR='' "$cmake" --install "$build_dir" --prefix "$scratch/installed"
mv "$scratch/installed" "$scratch/moved"
cp -R "$(dirname -- "$0")"/{outside,outside_filter} "$scratch"

cd "$scratch"
"$cmake" -S outside -B build -Dsiftdb_ROOT="$scratch/moved" "$@"
"$cmake" --build build
build/outside db
[[ $(moved/bin/kvtool get db apple) == red ]]
[[ -s moved/share/man/man1/kvtool.1 && -s moved/share/bash-completion/completions/kvtool ]]

"$cmake" -S outside_filter -B build_filter -Dsiftdb_ROOT="$scratch/moved" "$@"
"$cmake" --build build_filter
build_filter/outside_filter
