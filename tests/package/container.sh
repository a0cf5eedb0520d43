#!/usr/bin/env bash
# With no Docker engine: carries out the Dockerfile and the devcontainer's set-up on a minimal
# Debian, and then does there what a learner would. It needs root, debootstrap and a Debian mirror.
# shellcheck source=tests/package/setup.sh
source "${BASH_SOURCE%/*}/setup.sh"
# shellcheck source=tests/package/debian.sh
source "${BASH_SOURCE%/*}/debian.sh"
require_debootstrap
skip_without python3
system=$scratch/debian user=root folder=/ settings=(LADDER_JOBS="${LADDER_JOBS:-}")

inside() { in_debian "$system" "$folder" "${settings[@]}" runuser -u "$user" -- sh -c "$1"; }
devcontainer() {
  python3 -c "import json, sys; print(json.load(sys.stdin)$1)" <"$root/.devcontainer/devcontainer.json"
}

# Without -r, read joins a line that ends in a backslash to the next, as Docker does.
# shellcheck disable=SC2162
while read -u 3 instruction rest; do
  case $instruction in
    FROM)
      [[ $rest =~ ^debian:([a-z]+)-slim$ ]] || { echo "$rest is no minimal Debian" && exit 1; }
      expect 0 "" make_debian "$system" "${BASH_REMATCH[1]}"
      ;;
    RUN) expect 0 "" inside "$rest" ;;
    USER) user=$rest ;;
    ENV) settings+=("$rest") ;;
    WORKDIR) folder=$rest ;;
    "" | "#"* | CMD) ;;
    *) echo "this test does not know $instruction" && exit 1 ;;
  esac
done 3<"$root/.devcontainer/$(devcontainer '["build"]["dockerfile"]')"

copy_course "$system$folder"
expect 0 "" in_debian "$system" / chown -R "$user" "$folder"
expect 0 "^$user ?$" devcontainer '["remoteUser"]'
expect 0 "" inside "sudo -n true"

# The image must lack nothing that the first steps need.
settings+=(LADDER_NO_INSTALL=1)
expect 0 "" inside "$(devcontainer '["postCreateCommand"]')"
expect 0 "" inside "./ladder run 1"
expect 0 "" inside "./ladder start vector_add"
expect 1 "FAIL on the simulator" inside "./ladder check vector_add"
cp "$root"/exercises/basics/*_vector_add/solution.cu "$system$folder/work/vector_add.cu"
expect 0 "PASS on the simulator" inside "./ladder check vector_add"
expect 0 "" inside "bash tests/package/editor.sh --all"
