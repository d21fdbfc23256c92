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
    liburing-dev libcsv-dev nlohmann-json3-dev libgtest-dev libgmock-dev libbenchmark-dev python3 "$@"
}

# Where there is micromamba, installs conda-forge's RocksDB, which is far newer than Debian's, in
# the build folder, for `configure` to pass on.
require_newer_rocksdb() {
  [[ -z ${rocksdb_prefix:-}${SIFTDB_SKIP_PACKAGES:-} ]] && has_command micromamba || return 0
  local prefix
  prefix=$(realpath -m -- "$build_dir/rocksdb")
  [[ -e $prefix/lib/librocksdb.so ]] ||
    micromamba create -y -q -p "$prefix" -c conda-forge 'rocksdb>=11' >&2 || return
  rocksdb_prefix=$prefix
}

# And what the tests run.
require_test_packages() {
  require_build_packages libleveldb-dev librocksdb-dev rocksdb-tools wamerican-huge python3-snappy \
    python3-plyvel python3-xxhash pkgconf dpkg-dev lintian file time strace "$@"
  require_newer_rocksdb || echo "Only Debian's RocksDB will be tested" >&2
}

# configure [CMAKE_OPTION...]
configure() {
  # Unlike -G, the variable lets a folder that is already configured keep its generator.
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} \
    cmake -S "$source_dir" -B "$build_dir" --log-level=WARNING -DBUILD_TESTING=ON \
    ${rocksdb_prefix:+"-DSIFTDB_ROCKSDB_PREFIX=$rocksdb_prefix"} "$@"
}

# build TARGET...
build() { cmake --build "$build_dir" --parallel "$jobs" --target "$@"; }

# run_tests [CTEST_OPTION...]
run_tests() {
  ctest --test-dir "$build_dir" --parallel "$jobs" --output-on-failure --no-tests=error "$@"
}
