#!/usr/bin/env bash
# class_benchmark.sh [STUDENTS]: seconds for `./ladder grade --cpu` to grade a zip from Canvas, with 60
# students' answers to 10 exercises. Every file differs. One in five is the starter, and the rest are right.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/../../tools/common.sh"
export LADDER_NO_NVCC=1
students=${1:-60}
names=(number_the_threads vector_add saxpy_any_grid moving_average count_matches private_histogram
  max_reduce matmul coalesced_transpose prefix_sum)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/class" && cd "$scratch/class"

right=0
for ((student = 1; student <= students; ++student)); do
  for i in "${!names[@]}"; do
    if (((student + i) % 5 == 0)); then kind=starter; else kind=solution right=$((right + 1)); fi
    cat "$root"/exercises/*/[0-9][0-9][a-z]_"${names[i]}/$kind.cu" - <<<"// By student $student." \
      >"student_${student}_${i}_${names[i]}.cu"
  done
done
cmake -E tar cf ../submissions.zip --format=zip ./*
cd ..

"$root/tools/runner.sh" prepare cpu
"$root/tools/runner.sh" prepare cpu "${names[@]}"
TIMEFORMAT="$students students, ${#names[@]} exercises, $jobs jobs: %0R s, with %0U s of CPU time and %0S s in the system"
time "$root/ladder" grade submissions.zip --cpu
passed=$(grep -c ',pass,' grades.csv)
((passed == right)) || stop 1 "$passed answers passed, and $right should have"
