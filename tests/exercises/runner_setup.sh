# shellcheck shell=bash
# Sourced with a build tree as $1: points `ladder` at that tree, and at an empty work folder.
source_root=$(cd "${BASH_SOURCE%/*}/../.." && pwd)
# shellcheck source=tests/expect.sh
source "$source_root/tests/expect.sh"

scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; rm -rf "$scratch"' EXIT
mkdir "$scratch/builds"
ln -s "$1" "$scratch/builds/$LADDER_BACKEND"
cd "$scratch" || exit
export LADDER_BUILD_DIR=$scratch/builds LADDER_WORK_DIR="$scratch/my work" LADDER_NO_INSTALL=1 LADDER_NO_NVCC=1

ladder() { "$source_root/ladder" "$@"; }
# The same without the build before it, for which all tests would have to take turns.
runner() { "$LADDER_BUILD_DIR/cpu/bin/runner" "$@"; }
solution_of() { echo "$source_root"/exercises/*/[0-9][0-9][a-z]_"$1"/solution.cu; }

# The runner lives in the simulator's tree, so a GPU's tests use the one next door, or share a new one.
if [[ $LADDER_BACKEND == gpu ]]; then
  simulator_tree=$1/../cpu
  [[ -x $simulator_tree/bin/runner ]] || simulator_tree=$1/cpu
  mkdir -p "$simulator_tree" && ln -s "$simulator_tree" builds/cpu
  [[ -x builds/cpu/bin/runner ]] || expect 0 "" "$source_root/tools/runner.sh" prepare cpu
fi

# adding_with BODY: a vector_add whose solve() runs BODY after a right launch.
adding_with() {
  printf '#include <cstdio>\n#include <cstdlib>\n#include <unistd.h>\n%s\n' "${prelude:-}"
  sed '$d' "$(solution_of vector_add)"
  printf '  %s\n}\n' "$1"
}
