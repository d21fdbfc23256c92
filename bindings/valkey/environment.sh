# shellcheck shell=bash
# To be sourced: what the scripts that run servers need. Debian 12 has neither Valkey nor Kvrocks,
# so those come from conda-forge, into the build folder.

# shellcheck source=tools/build.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../../tools/build.sh"

# require_conda FOLDER PACKAGE...
# Puts their programs first on the path.
require_conda() {
  local prefix
  prefix=$(realpath -m -- "$build_dir/$1")
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "${*:2}" ]]; then
    has_command micromamba || { echo "Install micromamba, to get: ${*:2}" >&2 && return 1; }
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "${@:2}" >&2 || return
    echo "${*:2}" >"$prefix/.packages"
  fi
  PATH=$prefix/bin:$PATH
}

require_valkey() { require_conda valkey 'valkey-server>=9' 'python>=3.11' redis-py pytest pytest-xdist mypy ruff; }

# require_module [FILE]
# Sets SIFTDB_VALKEY_MODULE to that module, or else to one that it builds. Call it ahead of
# `require_conda`, so that CMake finds none of conda's libraries.
require_module() {
  local module=${1:-$build_dir/bindings/valkey/libsiftdb-valkey.so}
  if [[ -z ${1:-} ]]; then
    # shellcheck disable=SC2119  # neither needs arguments
    { require_build_packages && configure && build siftdb-valkey; } >&2 || return
  fi
  SIFTDB_VALKEY_MODULE=$(realpath -e -- "$module") && export SIFTDB_VALKEY_MODULE
}
