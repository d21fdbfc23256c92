# shellcheck shell=bash
# To be sourced by a script that lists `all_stages` and has a function stage_NAME for each.

# shellcheck source=tools/build.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../tools/build.sh"
# shellcheck disable=SC2034  # each stage builds in a folder under it
ci_dir=$(realpath -m -- "$build_dir")/ci
cd "$source_dir" || exit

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

  local summary=() status=0
  for stage in "$@"; do
    echo "==== $stage"
    start=$SECONDS verdict=passed
    # Not `stage || ...`: bash ignores `set -e` in a function whose result is tested.
    set +e
    (set -e; "stage_$stage")
    result=$?
    ((result == 0)) || verdict=FAILED status=1
    summary+=("$(printf '==== %-11s %s in %d s' "$stage" "$verdict" $((SECONDS - start)))")
    echo "${summary[-1]}"
  done
  printf '%s\n' '' "${summary[@]}" "==== $SECONDS s in all"
  exit "$status"
}
