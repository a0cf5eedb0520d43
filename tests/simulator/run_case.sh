#!/usr/bin/env bash
# Builds one program for the simulator, runs it twice, and holds it to what its comments promise:
#
#   // expect: KIND    the kind of every finding, or "clean"
#   // <- here         on exactly the lines that must be reported, once each
#   // prints: TEXT    all of stdout, a line each
#   // says: TEXT      somewhere in stderr
#   // status: N       if not 0 for "clean" and 1 otherwise
#   // env: NAME=VALUE
set -euo pipefail
[[ $# == 2 ]] || { echo "usage: $0 CUDASIM FILE.cu" >&2; exit 2; }
cudasim=$1 source=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

promised() { sed -n "s|^// $1: ||p" "$source"; }
fail() {
  echo "FAIL: $source: $1"
  cat "$scratch/first.out" "$scratch/first.err"
  exit 1
}
run() {
  status=0
  env "${environment[@]}" timeout "${CASE_SECONDS:-60}" "$scratch/program" \
    >"$scratch/$1.out" 2>"$scratch/$1.err" || status=$?
}

"$cudasim" "$source" -o "$scratch/program"
mapfile -t environment < <(promised env)
run second
run first

kind=$(promised expect)
wanted_status=$(promised status)
[[ -n $wanted_status ]] || wanted_status=$([[ $kind == clean ]] && echo 0 || echo 1)
[[ $status == "$wanted_status" ]] || fail "status $status, not $wanted_status"

wanted=$(awk -v file="${source##*/}" -v kind="$kind" '/<- here/ { print file ":" NR, kind }' "$source" | sort)
reported=$(sed -nE 's|^(.*/)?([^/:]+:[0-9]+): error: ([a-z-]+): .*|\2 \3|p' "$scratch/first.err" | sort)
[[ $reported == "$wanted" ]] || fail "reported [${reported//$'\n'/, }], not [${wanted//$'\n'/, }]"

[[ $(<"$scratch/first.out") == "$(promised prints)" ]] || fail "wrong output"
while read -r text; do
  grep -qF -- "$text" "$scratch/first.err" || fail "stderr lacks: $text"
done < <(promised says)
cmp -s "$scratch/first.err" "$scratch/second.err" || fail "a second run reported something else"
