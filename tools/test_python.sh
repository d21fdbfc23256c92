#!/usr/bin/env bash
# Usage: tools/test_python.sh [PYTEST_OPTION...]
# Builds the Python package's wheel, installs it, and runs its tests, ruff, mypy and clang-tidy.
# Python and its tools come from conda-forge where there is micromamba, and otherwise from pip.
set -euo pipefail
# shellcheck source=tools/build.sh
source "$(dirname -- "$(readlink -f -- "$0")")/build.sh"

build_dir=$(realpath -m -- "$build_dir")
environment=$build_dir/python-env
wheel_build=$build_dir/python-build
wheels=$build_dir/python-wheels
python=$environment/bin/python
typed=(bindings/python/siftdb bench/python examples/dedup_corpus.py)
cd "$source_dir"

make_environment() {
  [[ ! -e $environment/complete ]] || return 0
  local packages=(pip nanobind scikit-build-core patchelf pytest ruff mypy numpy plyvel)
  rm -rf -- "$environment"
  if has_command micromamba; then
    micromamba create --quiet --yes --prefix "$environment" --channel conda-forge \
      python=3.12 "${packages[@]}" python-lmdb
  else
    require_packages python3-dev python3-venv
    python3 -m venv "$environment"
    "$python" -m pip install --quiet "${packages[@]}" lmdb rocksdict valkey
  fi
  touch "$environment/complete"
}

install_wheel() {
  rm -rf -- "$wheels"
  CMAKE_BUILD_PARALLEL_LEVEL=$jobs "$python" -m pip wheel --quiet --no-build-isolation --no-deps \
    --wheel-dir "$wheels" --config-settings=build-dir="$wheel_build" \
    --config-settings=cmake.define.SIFTDB_WERROR=ON \
    --config-settings=cmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON .
  "$python" -m pip install --quiet --no-index --no-deps --force-reinstall \
    --root-user-action=ignore "$wheels"/*.whl
}

lint() {
  "$python" -m ruff check --no-cache "${typed[@]}" tests/bindings/python
  "$python" -m mypy --strict --cache-dir="$build_dir/mypy" "${typed[@]}"
  # libstdc++ 12 uses a deprecated call of its own.
  clang-tidy-22 -p "$wheel_build" --config-file=.clang-tidy --quiet \
    --extra-arg=-Wno-deprecated-declarations \
    "$wheel_build"/bindings/python/CMakeFiles/_core.dir/Unity/*.cxx
}

require_packages g++ cmake ninja-build libabsl-dev libsnappy-dev libzstd-dev libxxhash-dev \
  liburing-dev libcsv-dev nlohmann-json3-dev clang-tidy-22
make_environment
install_wheel
lint &
linting=$!
status=0
SIFTDB_WHEEL=$(echo "$wheels"/*.whl) "$python" -B -m pytest -q -p no:cacheprovider "$@" || status=$?
wait "$linting" || status=$?
exit "$status"
