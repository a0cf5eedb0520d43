# shellcheck shell=bash
# Grades an answer to the selected exercise: on the simulator first, then on the GPU if there is one.
# shellcheck source=tools/exercises.sh
source "${BASH_SOURCE%/*}/exercises.sh"

declare -A obstacles # for each backend and exercise prepared: why it cannot grade, or empty
gpu_only=""

# choose_graders --cpu|--gpu-only
choose_graders() {
  if [[ $1 == --cpu ]]; then cpu_only=yes; else gpu_only=yes; fi
  [[ -z $cpu_only || -z $gpu_only ]] || stop 2 "--gpu-only does not go with --cpu"
  [[ -z $gpu_only ]] || has_usable_gpu || stop 77 "--gpu-only needs an NVIDIA GPU and the CUDA toolkit"
}

uses_simulator() { [[ -z $gpu_only ]] && ! needs_gpu; }

exercise_problem() {
  awk -F'\t' -v name="$name" '$1 == name { print $2; found = 1 } END { exit !found }' \
    "$1/exercises.txt" 2>/dev/null
}

# Builds what grading needs, and prints why that is not possible, if so. Configuring takes a good
# part of the time from save to verdict, so it is left out where it has nothing to add.
build_grader() {
  local tree=$builds/$1 problem targets=(judge grader "grader_$name")
  if [[ ! -e $tree/CMakeCache.txt ]] || ! problem=$(exercise_problem "$tree") || [[ -n $problem ]]; then
    install_for "$1"
    configure "$tree" "$1" || exit
    problem=$(exercise_problem "$tree")
  fi
  if [[ -n $problem ]]; then echo "it $problem" && return; fi
  if [[ $1 == cpu ]]; then targets+=(cudasim); fi
  if [[ $1 == gpu && $(exercise_fact Sort) == "make it fast" ]]; then targets+=("solution_$name"); fi
  [[ -x $tree/bin/judge ]] || say "building the grader, which takes a minute the first time"
  build "$tree" "${targets[@]}" 2>"$tree/build.log" || { cat "$tree/build.log" >&2 && exit 1; }
}

# prepare BACKEND, once. Several commands may be at it together, so they take turns.
prepare() {
  [[ -z ${obstacles[$1 $name]+known} ]] || return 0
  if [[ $1 == cpu ]]; then
    has_package clang || install_for cpu
    check_simulator "$(has_usable_gpu && echo "--gpu-only grades without it")"
  fi
  mkdir -p "$builds/$1" || stop 2 "cannot write to $builds; set LADDER_BUILD_DIR to a folder that you own"
  obstacles[$1 $name]=$({ flock 9 && build_grader "$1"; } 9>"$builds/$1/build.lock") ||
    stop 77 "the grader could not be built; ./ladder doctor shows what is missing"
}

# judge_on BACKEND FILE
judge_on() {
  local tree=$builds/$1 rival=()
  prepare "$1"
  if [[ -n ${obstacles[$1 $name]} ]]; then
    echo "SKIP on the $([[ $1 == cpu ]] && echo simulator || echo GPU): ${obstacles[$1 $name]}"
    return 77
  fi
  if [[ $1 == cpu ]]; then
    install_for_cccl "$2"
    "$tree/bin/judge" "$tree/exercises/$name.recipe" "$2"
    return
  fi
  if [[ $(exercise_fact Sort) == "make it fast" ]]; then rival=(--rival "$tree/exercises/solution_$name"); fi
  # Two answers on the GPU at once would spoil each other's times.
  flock "$tree/gpu.lock" "$tree/bin/judge" "$tree/exercises/$name.recipe" "$2" "${rival[@]}"
}

# grade_file FILE: 0 if it passed wherever it could run, 1 if it failed, 77 if it could run nowhere.
grade_file() {
  local on_simulator=77 on_gpu=77
  if uses_simulator; then
    judge_on cpu "$1" && on_simulator=0 || on_simulator=$?
    ((on_simulator == 0 || on_simulator == 77)) || return "$on_simulator"
  fi
  if has_usable_gpu; then
    judge_on gpu "$1" && on_gpu=0 || on_gpu=$?
    [[ -z $gpu_only ]] || echo "Graded on the GPU alone: the simulator has not looked for races or bad accesses."
  elif needs_gpu; then
    echo "SKIP on the simulator: $name needs an NVIDIA GPU and the CUDA toolkit"
  fi
  return $((on_gpu == 77 ? on_simulator : on_gpu))
}

# Grades the learner's own answer, and records a pass.
grade_answer() {
  local status=0 graded report=$progress/$name.report
  make_work_folder
  graded=$(cksum <"$answer")
  if uses_simulator; then prepare cpu; fi # here, since what a pipeline learns is lost
  grade_file "$(short_path "$answer")" | tee "$report" | fit_terminal || status=$?
  if ((status == 0)) && [[ $(cksum <"$answer") == "$graded" ]]; then
    cat "$answer" >"$progress/$name.passed"
    sed -nE 's/^Medal: (gold|silver|bronze)\..*/\1/p' "$report" >"$progress/$name.medal"
  fi
  rm -f "$report"
  return "$status"
}
