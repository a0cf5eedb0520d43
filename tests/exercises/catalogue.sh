#!/usr/bin/env bash
# Every exercise has its parts, the sheets match the folders, and together they cover the course.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=tools/exercises.sh
source "$here/../../tools/exercises.sh"

declare -A lessons names
simulated=0
for candidate in "${exercise_folders[@]}"; do
  select_exercise "$candidate"
  [[ -z ${names[$name]:-} && -z ${names[$number]:-} ]] || stop 1 "$number $name is there twice"
  lessons[${number%?}]=1 names[$name]=1 names[$number]=1
  [[ $(exercise_fact Sort) =~ ^(write the kernel|find the bug|make it fast)$ ]] || stop 1 "$name has no sort"
  [[ $(hint_count) == [23] ]] || stop 1 "$name needs two or three hints"
  [[ -n $(exercise_task) && -n $(exercise_section "Why it works") ]] || stop 1 "$name lacks its text"
  ! grep -q '#include "' "$folder"/*.cu || stop 1 "$name includes a header of ours"
  if [[ $(exercise_fact Sort) == "make it fast" ]]; then
    grep -q add_timed "$folder/grader.cpp" || stop 1 "$name has no timed case"
  fi
  ! needs_gpu || [[ $(exercise_fact Needs) == *cudnn* ]] || stop 1 "$name must not need a GPU"
  needs_gpu || simulated=$((simulated + 1))
  if [[ $folder == */basics/* ]]; then
    ! needs_gpu || stop 1 "$name is one of the basics, and must not need a GPU"
    (($(grep -c '^says:' "$here/mistakes/$name.txt") >= 3)) || stop 1 "$name needs two wrong answers"
    [[ -f $here/other_answers/$name.cu ]] || stop 1 "$name needs another right answer"
  fi
done
((${#lessons[@]} == $(lesson_sources | wc -l))) || stop 1 "a lesson has no exercise"
((${#exercise_folders[@]} >= 50 && simulated >= 40)) || stop 1 "there are too few exercises"
"$root/tools/exercise_sheets.sh" --check
