# shellcheck shell=bash
# To be sourced. `require_packages PACKAGE...` installs those of the Debian packages that are
# missing, with sudo unless run by root. Where it cannot, it names them and fails.
#
# A program or header that came from elsewhere counts as its package. For libraries in places that
# only CMake knows, set SIFTDB_SKIP_PACKAGES=1: nothing is then checked or installed.

# Not `command -v`, which also finds the shell's own words, such as `time`.
has_command() { type -P "$1" >/dev/null; }

has_header() {
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" |
    "${CXX:-c++}" -E -x c++ - >/dev/null 2>&1
}

has_package() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]] &&
    return
  case $1 in
    g++) has_command "${CXX:-c++}" ;;
    ninja-build) has_command ninja ;;
    libabsl-dev) has_header absl/status/status.h ;;
    libbenchmark-dev) has_header benchmark/benchmark.h ;;
    libcsv-dev) has_header csv.h ;;
    libgmock-dev) has_header gmock/gmock.h ;;
    libgtest-dev) has_header gtest/gtest.h ;;
    libleveldb-dev) has_header leveldb/db.h ;;
    liblmdb-dev) has_header lmdb.h ;;
    librocksdb-dev) has_header rocksdb/db.h ;;
    libsnappy-dev) has_header snappy.h ;;
    liburing-dev) has_header liburing.h ;;
    libxxhash-dev) has_header xxhash.h ;;
    libzstd-dev) has_header zstd.h ;;
    nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
    dpkg-dev) has_command dpkg-shlibdeps || ! has_command dpkg ;;
    lintian) has_command lintian || ! has_command dpkg ;;
    pkgconf) has_command pkg-config ;;
    rocksdb-tools) has_command ldb ;;
    python3-*) python3 -c "import ${1#python3-}" 2>/dev/null ;;
    wamerican*) [[ -r /usr/share/dict/american-english${1#wamerican} ]] ;;
    *) has_command "$1" ;;
  esac
}

require_packages() {
  [[ -z ${SIFTDB_SKIP_PACKAGES:-} ]] || return 0
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for package in "$@"; do
    has_package "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  if has_command apt-get && has_command "${apt[0]}"; then
    echo "Installing ${missing[*]}" >&2
    # One unreachable source fails the update, though the others may have all that is wanted.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" -o DPkg::Lock::Timeout=120 install -y --no-install-recommends "${missing[@]}" >&2 &&
      return
  fi
  echo "Missing Debian packages: ${missing[*]}" >&2
  echo "Install them or their equivalents, or set SIFTDB_SKIP_PACKAGES=1 if you have them." >&2
  return 1
}
