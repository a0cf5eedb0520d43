#!/usr/bin/env bash
# A teacher's own exercises, and the package for Gradescope.
set -euo pipefail
# shellcheck source=tests/exercises/runner_setup.sh
source "$(dirname "$0")/runner_setup.sh"
trap 'LADDER_EXERCISES=$before ladder list >/dev/null; rm -rf "$scratch"' EXIT
before=${LADDER_EXERCISES:-}

LADDER_EXERCISES=absent expect 2 "LADDER_EXERCISES is 'absent', which is not a folder" ladder start
export LADDER_EXERCISES="exam [1]"
own="$LADDER_EXERCISES/secret_sum"
mkdir "$LADDER_EXERCISES" && cp -r "$(dirname "$(solution_of vector_add)")" "$own"
printf '# Sum\n\n- Sort: easy\n' >"$own/exercise.md"
expect 2 "secret_sum/exercise.md needs a line '- Sort: " ladder start

printf '# Sum\n\n- Sort: make it fast\n- After: absent\n' >"$own/exercise.md"
mv "$own/starter.cu" .
expect 2 "secret_sum/exercise.md comes after 'absent', which is no earlier exercise" ladder start
mv starter.cu "$own"

# As Windows saves it, and with all that CMake or JSON might take for their own.
# shellcheck disable=SC2016
task='Add; [then "stop" \n $<CONFIG> ${name} é'
printf '\xef\xbb\xbf# Sum\r\n\r\n- Sort: write the kernel\r\n\r\n%s\r\n' "$task" >"$own/exercise.md"
expect 0 "secret_sum: Sum \(write the kernel\)" ladder start secret_sum
[[ $output == *$'\n'"$task"$'\n'* ]]
cp "$own/solution.cu" "$LADDER_WORK_DIR/secret_sum.cu"
expect 0 "PASS on the simulator" ladder check --cpu
expect 0 "exercises: exam \[1\] secret_sum write the kernel passed" runner progress

expect 2 "Gradescope cannot grade strided_convolution" runner grade --gradescope a.zip strided_convolution
expect 0 "300 points" runner grade --gradescope a.zip secret_sum 04a wide_loads
mkdir package && (cd package && cmake -E tar xf ../a.zip)
[[ -x package/setup.sh && -x package/run_autograder ]]
expect 0 "^04a_vector_add 11e_wide_loads secret_sum $" ls package/course/exercises/set
expect 0 "^ ?$" find package -name solution.cu
cmp package/course/exercises/set/11e_wide_loads/starter.cu "$(solution_of register_tiles)"

command -v python3 >/dev/null || exit 0 # for a reader of JSON that is not ours
mkdir submission && cp "$own/solution.cu" submission/Secret_Sum.cu && touch submission/stray.cu
expect 0 "" runner autograde submission results/results.json
python3 - <<'END'
import json

with open("results/results.json") as file:
    tests = {test["name"].split(":")[0]: test for test in json.load(file)["tests"]}
right, missing = tests["secret_sum"], tests["vector_add"]
assert (right["score"], right["max_score"], right["status"]) == (100, 100, "passed"), right
assert (missing["score"], missing["status"]) == (0, "failed"), missing
assert "stray.cu matches no exercise" in missing["output"], missing
END
