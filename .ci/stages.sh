# shellcheck shell=bash
# To be sourced by a script that lists `all_stages` and has a function stage_NAME for each.

# shellcheck source=tools/build.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../tools/build.sh"
# shellcheck disable=SC2034  # each stage builds in a folder under it
ci_dir=$(realpath -m -- "$build_dir")/ci
cd "$source_dir" || exit

# Repeats why a stage failed, since a build server may keep only the end of the output.
recall_failure() {
  echo "==== what failed in $1 (all of it is in $ci_dir/$1.log)"
  {
    grep -E -A 30 '\*\*\*(Failed|Timeout|Exception)|^FAILED|^(FAIL|ERROR):|error:' "$ci_dir/$1.log" |
      grep -vE '^ +Start +[0-9]+:| Passed +[0-9.]+ sec$' | head -n 60
    tail -n 12 "$ci_dir/$1.log"
  } | cut -c 1-200
}

# run_stages [STAGE...] runs them, by default all, and exits. A failure does not stop later ones.
# shellcheck disable=SC2154
run_stages() {
  (($# > 0)) || set -- "${all_stages[@]}"
  for stage in "$@"; do
    if ! declare -F "stage_$stage" >/dev/null; then
      echo "Usage: $0 [STAGE...], where the stages are: ${all_stages[*]}" >&2
      exit 2
    fi
  done

  local summary=() failed=()
  mkdir -p "$ci_dir"
  for stage in "$@"; do
    echo "==== $stage"
    start=$SECONDS verdict=passed
    # Not `stage || ...`: bash ignores `set -e` in a function whose result is tested.
    set +e
    (set -e; "stage_$stage") 2>&1 | tee "$ci_dir/$stage.log"
    ((PIPESTATUS[0] == 0)) || verdict=FAILED failed+=("$stage")
    summary+=("$(printf '==== %-11s %s in %d s' "$stage" "$verdict" $((SECONDS - start)))")
    echo "${summary[-1]}"
  done
  for stage in "${failed[@]}"; do recall_failure "$stage"; done
  printf '%s\n' '' "${summary[@]}" "==== $SECONDS s in all"
  exit $((${#failed[@]} > 0))
}
