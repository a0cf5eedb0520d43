#!/usr/bin/env bash
# The other tests use the default clang. This builds and runs a few telling programs with each of the
# others that is installed, and is skipped if there is none.
#
# Usage: other_clangs.sh CUDASIM
set -euo pipefail
cudasim=$1 here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

default=$("${CUDASIM_CLANG:-clang++}" -dumpversion 2>/dev/null || true)
status=77
while read -r clang; do
  version=${clang#clang++-}
  ((version >= 14)) && [[ $version != "${default%%.*}" ]] || continue
  echo "$clang"
  export CUDASIM_CLANG=$clang
  for program in rewritten launches device_variables shared_variables unions; do
    "$cudasim" "$here/programs/$program.cu" -o "$scratch/program"
    "$scratch/program"
  done
  for case in misaligned divergent_barrier out_of_bounds_nearby race_in_thrust structs_are_clean; do
    bash "$here/../run_case.sh" "$cudasim" "$here/../findings/$case.cu"
  done
  status=0
done < <(compgen -c clang++- | grep -E '^clang\+\+-[0-9]+$' | sort -u)
exit "$status"
