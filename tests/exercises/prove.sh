#!/usr/bin/env bash
# prove.sh BUILD_TREE NAME FOLDER STARTER [--compile-starter]: holds an exercise to its promises, on
# that tree's backend.
#
# The starter compiles and fails, and by a limit alone if it is the solution of the rung below. The
# solution passes, and so do other_answers/NAME.cu and NAME.*.cu. Each paragraph of mistakes/NAME.txt
# is a typical wrong answer, which the simulator must explain:
#
#   # what the learner did
#   edit: a sed -E script that makes it out of the solution, on one or more lines
#   says: an extended regular expression that the report must match
#
# A paragraph with no edit is about the starter. One that must not compile has `refused:` for `says:`.
# A wrong answer may also be a whole file, mistakes/NAME.*.cu, whose first line is `// says: ...`.
set -euo pipefail
shopt -s nullglob
here=$(realpath "$(dirname "$0")") name=$2 folder=$3 starter=$4
if [[ $LADDER_BACKEND == gpu ]] && ! nvidia-smi -L 2>/dev/null | grep -q '^GPU'; then
  echo "needs a GPU" && exit 77
fi
# shellcheck source=tests/exercises/runner_setup.sh
source "$here/runner_setup.sh"

judge() { runner judge "$name" "$1" --on "${2:-$LADDER_BACKEND}"; }
fails() {
  expect 1 "^FAIL.*($2)" judge "$1"
  [[ $output != *"does not compile"* ]] || { echo "$output" && exit 1; }
  if [[ -n ${VERBOSE:-} ]]; then printf '%s\n\n' "$output"; fi
}
# Of the report just seen: the rung below is right and has no fault, but breaks a limit or a rule.
failed_only_by_a_limit() {
  [[ $output =~ The\ results?\ (is|are)\ right,\ but && $output != *": error"* ]] && return
  printf 'the rung below must fail by a limit alone, but:\n%s\n' "$output" && exit 1
}
make_mistake() {
  sed -E "${edits[@]}" "$folder/solution.cu" >"$name.cu"
  edits=()
}

if [[ ${5:-} == --compile-starter ]]; then
  LADDER_NO_NVCC="" expect 0 "^PASS with nvcc" judge "$starter" nvcc
elif [[ $LADDER_BACKEND == gpu ]]; then
  fails "$starter" .
else
  starter_says=. edits=()
  while IFS= read -r line; do
    case $line in
      "edit: "*) edits+=(-e "${line#edit: }") ;;
      "refused: "*)
        make_mistake
        expect 1 "^FAIL.*does not compile.*(${line#refused: })" judge "$name.cu"
        ;;
      "says: "*)
        if ((${#edits[@]} == 0)); then starter_says=${line#says: } && continue; fi
        make_mistake
        fails "$name.cu" "${line#says: }"
        ;;
    esac
  done < <(cat "$here/mistakes/$name.txt" 2>/dev/null)
  for file in "$here/mistakes/$name".*.cu; do fails "$file" "$(sed -n '1s|^// says: ||p' "$file")"; done
  fails "$starter" "$starter_says"
  if [[ $starter != "$folder/starter.cu" ]]; then failed_only_by_a_limit; fi
fi

for file in "$folder/solution.cu" "$here/other_answers/$name".*cu; do expect 0 "^PASS" judge "$file"; done
