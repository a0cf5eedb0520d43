#!/usr/bin/env bash
# prove.sh BUILD_TREE NAME: holds an exercise to its promises, on that tree's backend.
#
# The starter compiles and fails. The solution passes, and so does other_answers/NAME.cu. Each
# paragraph of mistakes/NAME.txt is a typical wrong answer, which the simulator must explain:
#
#   # what the learner did
#   edit: a sed -E script that makes it out of the solution, on one or more lines
#   says: an extended regular expression that the report must match
#
# A paragraph with no edit is about the starter. One that must not compile has `refused:` for `says:`.
set -euo pipefail
here=$(dirname "$0") tree=$1
# shellcheck source=tools/exercises.sh
source "$here/../../tools/exercises.sh"
# shellcheck source=tests/expect.sh
source "$here/../expect.sh"
find_exercise "$2"
mistakes=$here/mistakes/$name.txt other=$here/other_answers/$name.cu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

judge() { "$tree/bin/judge" "$tree/exercises/$name.recipe" "$@"; }
fails() {
  expect 1 "^FAIL.*($2)" judge "$1"
  [[ $output != *"does not compile"* ]] || { echo "$output" && exit 1; }
  if [[ -n ${VERBOSE:-} ]]; then printf '%s\n\n' "$output"; fi
}
make_mistake() {
  sed -E "${edits[@]}" "$folder/solution.cu" >"$scratch/$name.cu"
  edits=()
}

if [[ $(head -1 "$tree/exercises/$name.recipe") == *GPU ]]; then
  has_gpu || stop 77 "needs a GPU"
  # A planted bug may hang a GPU or get lucky there, and slowness is no failure. The simulator
  # stops those starters before they reach it.
  if needs_gpu || [[ $(exercise_fact Sort) == "write the kernel" ]]; then
    fails "$folder/starter.cu" .
  else
    expect 0 "^ ?$" judge "$folder/starter.cu" --compile-only
  fi
else
  starter_says=. edits=()
  while IFS= read -r line; do
    case $line in
      "edit: "*) edits+=(-e "${line#edit: }") ;;
      "refused: "*)
        make_mistake
        expect 1 "^FAIL.*does not compile.*(${line#refused: })" judge "$scratch/$name.cu"
        ;;
      "says: "*)
        if ((${#edits[@]} == 0)); then starter_says=${line#says: } && continue; fi
        make_mistake
        fails "$scratch/$name.cu" "${line#says: }"
        ;;
    esac
  done < <(cat "$mistakes" 2>/dev/null)
  fails "$folder/starter.cu" "$starter_says"
fi

expect 0 "^PASS" judge "$folder/solution.cu"
if [[ -f $other ]]; then expect 0 "^PASS" judge "$other"; fi
