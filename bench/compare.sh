#!/usr/bin/env bash
# Compares siftdb with RocksDB, LevelDB and LMDB: installs the peers, builds, runs each engine in
# its own process on the same work, and writes JSON, a table and charts.
set -euo pipefail

# shellcheck source=tools/build.sh
source "$(dirname -- "$(readlink -f -- "$0")")/../tools/build.sh"

all_suites=core,extras,dedup,calls,scale,awkward
all_engines=siftdb,rocksdb,rocksdb-tuned,leveldb,leveldb-tuned,lmdb
all_shapes=numbers,binary,prefixed,mixed

suites=$all_suites
engines=$all_engines
shapes=$all_shapes
keys=5000000
build=$source_dir/build-compare
out=
data=

usage() {
  cat <<END
Usage: bench/compare.sh [OPTION VALUE]...

  --suites LIST   from $all_suites; default all
                    core    the rows with a target for each key shape
                    extras  threads, batches, cold reads, YCSB, other writes; on 3/5 of the keys
                    dedup   six times as many digests, each stored if it is new
                    calls   siftdb's batches of misses, and what its block cache keeps
                    scale   siftdb on ten times the keys
                    awkward workloads that are hard on an LSM tree, on siftdb and RocksDB
  --engines LIST  from $all_engines; default all
  --shapes LIST   from $all_shapes; default all. Suites but core use the first.
  --keys COUNT    default $keys
  --build DIR     default build-compare
  --out DIR       for the results; default BUILD/results. A run replaces only its own files there,
                  and the report covers them all.
  --data DIR      for the databases; on a disk, not in memory; default BUILD
END
}

usage_error() {
  echo "compare.sh: $1; see --help" >&2
  exit 2
}

# check_list WHAT LIST ALLOWED
check_list() {
  local item
  for item in ${2//,/ }; do
    [[ ,$3, == *,$item,* ]] || usage_error "unknown $1 '$item'"
  done
}

parse_options() {
  while (($# > 0)); do
    case $1 in
      -h | --help) usage && exit ;;
      --suites | --engines | --shapes | --keys | --build | --out | --data)
        [[ -n ${2-} ]] || usage_error "$1 needs a value"
        printf -v "${1#--}" %s "$2"
        shift 2
        ;;
      *) usage_error "unknown option '$1'" ;;
    esac
  done
  check_list suite "$suites" "$all_suites"
  check_list engine "$engines" "$all_engines"
  check_list shape "$shapes" "$all_shapes"
  [[ $keys =~ ^[1-9][0-9]*$ && $keys -ge 20000 ]] || usage_error "--keys must be at least 20000"
  [[ $suites != awkward ]] || has_awkward_suite || usage_error "awkward needs the engine rocksdb"
  build_dir=$(realpath -m -- "$build")
  mkdir -p "$build_dir" "${out:=$build_dir/results}" "${data:=$build_dir}"
}

has_awkward_suite() { [[ ,$suites, == *,awkward,* && ,$engines, == *,rocksdb* ]]; }

build_programs() {
  local peers=OFF rocksdb_prefix='' engine targets=()
  require_build_packages gnuplot-nox
  if [[ $engines != siftdb ]]; then
    peers=ON
    require_packages libleveldb-dev liblmdb-dev
    require_newer_rocksdb
    [[ -n $rocksdb_prefix ]] || require_packages librocksdb-dev
  fi
  for engine in ${engines//,/ }; do targets+=("compare_${engine%-tuned}"); done
  [[ $suites != awkward ]] || targets=()
  if has_awkward_suite; then targets+=(awkward_siftdb awkward_rocksdb); fi
  configure -DCMAKE_BUILD_TYPE=Release -DSIFTDB_BENCH_PEERS=$peers \
    -DSIFTDB_ROCKSDB_PREFIX="$rocksdb_prefix"
  build "${targets[@]}"
}

# run ENGINE SUITE SHAPE KEYS
run() {
  local tuned=false
  [[ $1 != *-tuned ]] || tuned=true
  sync --file-system "$data" # so that no run pays for the last one's writes
  "$build_dir/bench/compare_${1%-tuned}" --tuned=$tuned --suite="$2" --shape="$3" --keys="$4" \
    --dir="$data" --json="$out/$2-$3-$1.json"
}

# The engines take turns on each shape, so that the runs that are compared are close in time.
run_suites() {
  local suite shape engine first_shape=${shapes%%,*}
  for suite in ${suites//,/ }; do
    for shape in ${shapes//,/ }; do
      [[ $suite == core || $shape == "$first_shape" ]] || continue
      for engine in ${engines//,/ }; do
        case $suite/$engine in
          core/* | calls/siftdb) run "$engine" "$suite" "$shape" "$keys" ;;
          extras/*) run "$engine" "$suite" "$shape" $((keys * 3 / 5)) ;;
          dedup/*) run "$engine" "$suite" "$shape" $((keys * 6)) ;;
          scale/siftdb) run "$engine" "$suite" "$shape" $((keys * 10)) ;;
        esac
      done
    done
  done
}

parse_options "$@"
build_programs >&2
run_suites >&2
[[ $suites == awkward ]] || python3 "$source_dir/bench/report/report.py" "$out"
if has_awkward_suite; then
  "$source_dir/bench/awkward/compare.py" "$build_dir" --keys "$keys" --data "$data" |
    tee "$out/awkward.md"
fi
echo "The figures, the tables and the charts are in $out" >&2
