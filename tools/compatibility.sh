#!/usr/bin/env bash
# Compiles the course with each toolkit, host compiler and CMake of tools/compatibility.tsv, and
# writes what happened into the table of docs/compatibility.md.
#
#   tools/compatibility.sh [ROW...]
#
# With rows named, the others keep what the table says of them. The build trees are kept, so a
# second run compiles only what changed. The status is 1 if anything failed to build.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=tools/common.sh
source "$(dirname "$(readlink -f "$0")")/common.sh"
# shellcheck source=tools/packages.sh
source "$root/tools/packages.sh"
# shellcheck source=tools/toolkits.sh
source "$root/tools/toolkits.sh"

page=$root/docs/compatibility.md
begin='<!-- tools/compatibility.sh writes this table -->' end='<!-- end of the table -->'
definitions=$(grep -v '^#' "$root/tools/compatibility.tsv")
mapfile -t all_rows < <(cut -f1 <<<"$definitions")

first_version() { grep -oE '[0-9]+\.[0-9]+\.[0-9]+' | sed -n 1p; }

# The lines of stdin, as "a, b, c".
as_list() { paste -sd, | sed 's/,/, /g'; }

# Puts the CMake of version $1 first on PATH.
use_cmake() {
  from_conda_forge "cmake-$1" "cmake=$1"
  PATH=$toolkits/cmake-$1/bin:$PATH
}

# The lessons and exercises that TREE leaves out, wholly or in part, among those that TARGETS names.
left_out() {
  local tree=$1 asked=" $2 "
  {
    if [[ $asked == *" all_tutorials "* ]]; then
      awk -F'\t' '$2 { print $1 }' "$tree/lessons.txt"
      sed -n 's/^-- Part of \([^ ]*\) is left out.*/part of \1/p' "$tree/configure.log" | uniq
    else
      awk -F'\t' '$2 { print $1 }' "$tree/lessons.txt" | while read -r name; do
        chapter=$(basename "$(dirname "$(find_lesson "$name")")")
        if [[ $asked == *" ${chapter#*_} "* ]]; then echo "$name"; fi
      done
    fi
    if [[ $asked == *" exercises "* ]]; then awk -F'\t' '$2 { print $1 }' "$tree/exercises.txt"; fi
  } | as_list
}

# The targets that Ninja reports as failed in LOG.
failed_targets() {
  sed -nE 's/^FAILED: (\[code=[0-9]+\] )?([^ ]*).*/\2/p' "$1" |
    sed -E 's|.*CMakeFiles/([^/]*)\.dir/.*|\1|; s|.*/||' | sort -u | as_list
}

# build_row ROW: prints its line of the table. It changes the environment, so call it in a subshell.
build_row() {
  local row cuda architectures host cmake targets
  IFS=$'\t' read -r row cuda architectures host cmake targets < <(awk -v row="$1" '$1 "" == row ""' <<<"$definitions")
  local tree=$builds/compatibility/$row backend=cpu toolkit=simulator options=()

  install_missing ninja-build "${host/clang++/clang}"
  command -v "$host" >/dev/null || stop 77 "row $row needs $host"
  command -v ninja >/dev/null || stop 77 "row $row needs ninja-build"
  use_cmake "$cmake"
  export CXX=$host CUDAHOSTCXX=$host
  if [[ $cuda == none ]]; then
    install_for cpu
  else
    install_for gpu nlohmann-json3-dev lib{png,jpeg,sndfile1,egl,gl,opengl,vulkan,openmpi}-dev
    install_cuda "$cuda"
    use_cuda "$cuda"
    backend=gpu toolkit=$("$CUDACXX" --version | first_version)
    local newest
    newest=$("$CUDACXX" --list-gpu-code | tr -dc '0-9\n' | sort -n | tail -1)
    architectures=${architectures/newest/$newest}
    # To save time: no second pass for PTX, and unoptimised host code. Kernels are still optimised.
    options=(-DCMAKE_CUDA_ARCHITECTURES="${architectures// /-real;}-real")
    export LADDER_QUICK_BUILD=1
    architectures=$(sed -E 's/\<90\>/90a/; s/[^ ]+/sm_&/g; s/ /, /g' <<<"$architectures")
  fi

  local outcome failed absent="" words
  read -ra words <<<"$targets"
  say "row $row: building $targets; the log is $tree/build.log"
  if ! configure "$tree" "$backend" -DLADDER_TESTS=OFF "${options[@]}"; then
    outcome="**failed** to configure"
  else
    absent=$(left_out "$tree" "$targets")
    if cmake --build "$tree" --parallel "$jobs" --target "${words[@]}" -- -k 0 &>"$tree/build.log"; then
      outcome=compiled
    else
      failed=$(failed_targets "$tree/build.log")
      outcome="**failed**: ${failed:-the whole build}"
    fi
  fi
  printf '| %s ' "$row" "$toolkit" "$architectures" "${host%-*} $("$host" --version | first_version)" \
    "$(cmake --version | first_version)" "$(printf "\`%s\`\n" "${words[@]}" | as_list)" \
    "$outcome${absent:+; **left out**: $absent}" "$LADDER_COMMIT"
  echo "|"
}

# record ROW LINE: writes the table again, with that line new and the other rows as they were.
record() {
  local row old
  old=$(<"$page")
  {
    echo "${old%%"$begin"*}$begin"
    echo
    echo "| Row | CUDA | Architectures | Host compiler | CMake | Targets | Outcome | Commit |"
    echo "|---|---|---|---|---|---|---|---|"
    for row in "${all_rows[@]}"; do
      if [[ $row == "$1" ]]; then
        echo "$2"
      else
        awk -v start="| $row |" 'index($0, start) == 1 { print; found = 1 } END { exit !found }' \
          <<<"${old#*"$begin"}" || echo "| $row | | | | | | not run | |"
      fi
    done
    echo
    echo "$end${old#*"$end"}"
  } >"$page.new"
  mv "$page.new" "$page"
}

rows=("$@")
((${#rows[@]})) || rows=("${all_rows[@]}")
for row in "${rows[@]}"; do
  [[ " ${all_rows[*]} " == *" $row "* ]] || stop 2 "there is no row '$row'; the rows are: ${all_rows[*]}"
done
[[ $(<"$page") == *"$begin"*"$end"* ]] || stop 2 "$page has lost the comments around its table"
export_commit

status=0
for row in "${rows[@]}"; do
  line=$(build_row "$row")
  echo "$line"
  record "$row" "$line"
  if [[ $line == *'**failed**'* ]]; then status=1; fi
done
exit "$status"
