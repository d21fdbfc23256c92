# shellcheck shell=bash
# To be sourced: how the scripts build siftdb. The build goes to $SIFTDB_BUILD_DIR, by default
# build/ in the checkout.

source_dir=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${SIFTDB_BUILD_DIR:-$source_dir/build}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

# shellcheck source=tools/packages.sh
source "$source_dir/tools/packages.sh"

# Everything that configuring with the tests, examples and benchmarks looks for.
require_build_packages() {
  require_packages g++ cmake ninja-build libabsl-dev libsnappy-dev libzstd-dev libxxhash-dev \
    libcli11-dev libcsv-dev nlohmann-json3-dev libgtest-dev libgmock-dev libbenchmark-dev python3 "$@"
}

# And what the tests run.
require_test_packages() {
  require_build_packages rocksdb-tools wamerican-huge python3-snappy python3-xxhash pkgconf \
    dpkg-dev file time "$@"
}

# configure [CMAKE_OPTION...]
configure() {
  # Unlike -G, the variable lets a folder that is already configured keep its generator.
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} \
    cmake -S "$source_dir" -B "$build_dir" --log-level=WARNING -DBUILD_TESTING=ON "$@"
}

# build TARGET...
build() { cmake --build "$build_dir" --parallel "$jobs" --target "$@"; }

# run_tests [CTEST_OPTION...]
run_tests() {
  ctest --test-dir "$build_dir" --parallel "$jobs" --output-on-failure --no-tests=error "$@"
}
