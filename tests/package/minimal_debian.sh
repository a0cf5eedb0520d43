#!/usr/bin/env bash
# The README's first commands do all the set-up, and succeed, on a minimal Debian with no CUDA.
#
#   sudo tests/package/minimal_debian.sh FOLDER [COMMAND...]
#
# It needs root, debootstrap and a Debian mirror, so CTest does not run it. It makes the system in
# FOLDER, or uses the one that it made there before. Each COMMAND runs in place of the README's.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/../../tools/common.sh"
# shellcheck source=tests/package/debian.sh
source "$root/tests/package/debian.sh"

(($#)) || stop 2 "name a new folder for the Debian system"
require_debootstrap
system=$(realpath -m "$1") commands=("${@:2}")
if ((${#commands[@]} == 0)); then
  mapfile -t commands < <(awk '/^```/ && inside { exit } inside; /^```sh/ { inside = 1 }' "$root/README.md")
  ((${#commands[@]})) || stop 1 "README.md has no block of commands"
fi

if [[ ! -d $system/cuda-ladder ]]; then
  [[ ! -e $system ]] || stop 2 "$system exists, and this script did not make it; name a new folder"
  make_debian "$system" "${DEBIAN_SUITE:-bookworm}"
  mkdir "$system/cuda-ladder"
fi
# The last commit, as a download of it would be: no .git, and nothing untracked.
find "$system/cuda-ladder" -mindepth 1 -delete
git -C "$root" archive HEAD | tar -x -C "$system/cuda-ladder"

for command in "${commands[@]}"; do
  say "on minimal Debian: $command"
  in_debian "$system" /cuda-ladder LADDER_JOBS="$jobs" bash -c "$command" ||
    stop 1 "that failed on minimal Debian: $command"
done
say "every command succeeded on minimal Debian"
