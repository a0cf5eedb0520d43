# shellcheck shell=bash
# What the scripts share: messages, finding the tools, and configuring and building with CMake.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# A package's .installed names the commit that it was made from. cmake/Package.cmake writes it.
installed_commit() { cat "$root/.installed" 2>/dev/null; }

is_writable_checkout() { [[ -w $root && ! -e $root/.installed ]]; }

# Where builds, the learner's answers and bench's results go.
# shellcheck disable=SC2034 # for the scripts that source this one
if is_writable_checkout; then
  builds=${LADDER_BUILD_DIR:-$root/build}
  work=${LADDER_WORK_DIR:-$root/work}
  results_folder=$root/docs/results
else
  # A build tree belongs to one copy and one version. Answers outlive both.
  copy_id=$(cksum <<<"$root $(installed_commit)" | cut -d' ' -f1)
  builds=${LADDER_BUILD_DIR:-${XDG_CACHE_HOME:-~/.cache}/cuda-ladder/$copy_id}
  work=${LADDER_WORK_DIR:-~/cuda-ladder-work}
  results_folder=$work/results
fi
jobs=${LADDER_JOBS:-$(getconf _NPROCESSORS_ONLN)}

# Our own words go to stderr, so that stdout belongs to the program being run.
say() { printf 'ladder: %s\n' "$*" >&2; }

# stop STATUS MESSAGE
stop() {
  say "${*:2}"
  exit "$1"
}

# Looks where cmake/Toolkit.cmake does; this copy lets `ladder` choose a backend before CMake runs.
find_nvcc() {
  local nvcc
  for nvcc in "${CUDACXX:-}" nvcc {"${CUDA_HOME:-}","${CUDA_PATH:-}",/usr/local/cuda,/opt/cuda}/bin/nvcc; do
    command -v "$nvcc" && return
  done
}

has_nvcc() { find_nvcc >/dev/null; }

has_gpu() {
  # Drivers before 510 do not know compute_cap.
  [[ $(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) =~ ^\ *[0-9]+\.[0-9] ||
    $(nvidia-smi -L 2>/dev/null) == "GPU "* ]]
}

lesson_sources() { printf '%s\n' "$root"/src/[0-9]_*/[0-9][0-9]_*.cu; }

lesson_title() { sed -n '1s|^// Lesson [0-9]*: ||p' "$1"; }

# The source of the lesson that "5", "05", "shared_memory" or "05_shared_memory" names.
find_lesson() {
  local source name wanted=${1%.cu}
  while read -r source; do
    name=$(basename "$source" .cu)
    case $wanted in
      "$name" | "${name#*_}" | "${name%%_*}" | "$((10#${name%%_*}))") echo "$source" && return ;;
    esac
  done < <(lesson_sources)
  stop 2 "there is no lesson or file called '$1'; ./ladder list shows the lessons"
}

# cached TREE NAME: what that build tree holds for a CMake variable.
cached() { sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt" 2>/dev/null || true; }

# A build tree holds absolute paths. So one that has moved, or came with a copy of the checkout, would
# fail or build the original's files.
is_foreign_tree() {
  [[ -e $1/CMakeCache.txt ]] &&
    ! [[ $(cached "$1" CMAKE_HOME_DIRECTORY) -ef $root && $(cached "$1" CMAKE_CACHEFILE_DIR) -ef $1 ]]
}

# LADDER_EXERCISES as an absolute path, or nothing.
private_exercises() { if [[ -n ${LADDER_EXERCISES:-} ]]; then realpath -m -- "$LADDER_EXERCISES"; fi; }

# configure TREE BACKEND [CMAKE_OPTION...]. The output is kept in TREE/configure.log, and shown only
# where it warns or fails.
configure() {
  local tree=$1 log=$1/configure.log options=()
  mkdir -p "$tree" || stop 2 "cannot write to $tree; set LADDER_BUILD_DIR to a folder that you own"
  if is_foreign_tree "$tree"; then
    [[ $(cached "$tree" CMAKE_PROJECT_NAME) == cuda_ladder && ! -e $tree/CMakeLists.txt ]] ||
      stop 2 "$tree holds another project's build; set LADDER_BUILD_DIR to a new folder"
    say "$tree was built for another folder, so it starts afresh"
    find "$tree/" -mindepth 1 ! -name '*.lock' -delete
  fi
  if [[ ! -e $tree/CMakeCache.txt ]]; then
    say "setting up $tree"
    if command -v ninja >/dev/null; then options=(-G Ninja); fi
  fi
  if [[ $2 == cpu ]]; then options+=(-DCUDASIM_ARCH="${CUDASIM_ARCH:-sm_90}"); fi
  if ! cmake -S "$root" -B "$tree" "${options[@]}" -DLADDER_BACKEND="$2" \
    -DLADDER_EXERCISES="$(private_exercises)" -DLADDER_WERROR="${LADDER_WERROR:-OFF}" "${@:3}" >"$log" 2>"$log.errors"; then
    cat "$log.errors" >&2
    rm -f "$tree/CMakeCache.txt" # or a corrected CUDACXX or CUDAHOSTCXX would be ignored
    return 77
  fi
  cat "$log.errors" >&2
}

# build TREE [TARGET...], with progress on stderr.
build() {
  local targets=("${@:2}")
  cmake --build "$1" --parallel "$jobs" --target "${targets[@]:-all}" |
    { grep --line-buffered -vE '^ninja: no work|Built target|Re-checking globbed' || true; } >&2
}

# Why TREE leaves out lesson NAME, or nothing.
lesson_problem() { awk -F'\t' -v name="$2" '$1 == name { print $2 }' "$1/lessons.txt"; }

export_commit() {
  : "${LADDER_COMMIT:=$(installed_commit || git -C "$root" describe --always --dirty 2>/dev/null || echo unknown)}"
  export LADDER_COMMIT
}
