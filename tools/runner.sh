#!/usr/bin/env bash
# runner.sh FUNCTION [ARGUMENT...]: builds and starts the exercises' runner, and does for it what
# `ladder` does for a lesson: finding tools, installing packages and calling CMake.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tools/packages.sh
source "$root/tools/packages.sh"

# Configuring takes a good part of the time to a verdict, so it is left out where it has nothing to
# add. An exercise with a problem is tried again, since what it lacked may be there by now.
is_configured() {
  local tree=$1 name
  [[ -e $tree/catalogue.json && -e $tree/CMakeCache.txt ]] && ! is_foreign_tree "$tree" &&
    [[ $(cached "$tree" LADDER_EXERCISES) == "$(private_exercises)" ]] || return 1
  (($# > 1)) || [[ -x $tree/bin/runner ]] || return 1
  for name in "${@:2}"; do grep -qx "$name"$'\t' "$tree/exercises.txt" || return 1; done
}

# prepare BACKEND [NAME...]: builds what grades those exercises or, with no name, the runner.
prepare() {
  local backend=$1 tree names=("${@:2}") targets=(runner)
  if ((${#names[@]})); then targets=("${names[@]/#/grading_}"); fi
  mkdir -p "$builds/$backend" || stop 2 "cannot write to $builds; set LADDER_BUILD_DIR to a folder that you own"
  tree=$(realpath "$builds/$backend")
  # Several commands may be at it together, so they take turns.
  {
    flock 9
    if ! is_configured "$tree" "${names[@]}"; then
      install_missing g++ make cmake libcli11-dev nlohmann-json3-dev libarchive-dev
      require_cmake
      configure "$tree" "$backend" || exit
    fi
    if ((${#names[@]} == 0)); then
      [[ -x $tree/bin/runner ]] || say "building the runner, which takes some seconds the first time"
    elif [[ ! -e $tree/exercises/grader/libgrader.a ]]; then
      say "building the grader, which takes a minute the first time"
    fi
    if ! build "$tree" "${targets[@]}" 2>"$tree/build.log"; then
      cat "$tree/build.log" >&2
      stop 77 "the grader could not be built; ./ladder doctor shows what is missing"
    fi
  } 9>"$tree/build.lock"
}

# require_simulator [ADVICE]
require_simulator() {
  has_package clang || install_for cpu
  check_simulator "$@"
}

# The best GPU's compute capability, as in 86, or nothing if the driver is too old to say. Fails
# unless there is a GPU and a toolkit.
gpu_capability() {
  has_gpu && has_nvcc || return 1
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d '. ' |
    grep -xE '[0-9]+' | sort -n | tail -1 || true
}

# run COMMAND [ARGUMENT...]
run() {
  [[ -z ${LADDER_EXERCISES:-} || -d $LADDER_EXERCISES ]] ||
    stop 2 "LADDER_EXERCISES is '$LADDER_EXERCISES', which is not a folder"
  prepare cpu
  LADDER_BUILD_DIR=$builds LADDER_WORK_DIR=$work LADDER_JOBS=$jobs exec "$builds/cpu/bin/runner" "$@"
}

"$@"
