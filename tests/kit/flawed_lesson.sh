#!/usr/bin/env bash
# flawed_lesson.sh PROGRAM: each flaw in a step ends in the right status and message.
set -u
# shellcheck source=tests/expect.sh
source "${BASH_SOURCE%/*}/../expect.sh"

expect 2 "--size 3000000 is too large: it needs 65.48 TiB" "$1" --size 3000000
"$1" >/dev/null 2>&1
(($? != 77)) || exit 77

expect 0 "flawed .* PASS.*4 passed, 0 failed" "$1" --json rows.json
expect 0 '"step": "flawed", "baseline": false, "size": "values", "verified": true' cat rows.json
expect 1 "FAIL: index 0 is -?nan.*256 of 256 wrong" "$1" --flaw untouched
expect 1 "FAIL: index 0 .*expected 255" "$1" --flaw untouched --bytes
expect 1 "FAIL: index 255 is -?nan.*1 of 256 wrong" "$1" --flaw short
expect 1 "FAIL: index 255 is 7, " "$1" --flaw last --json rows.json
expect 0 '"verified": false, "median_ms": null' cat rows.json
expect 1 "FAIL: index 128 is nan" "$1" --flaw nan
expect 1 "flawed: .* a launch failed" "$1" --flaw refused
expect 1 "FAIL: index 128 .* awkward sizes 3x43: 2 checks FAIL" "$1" --flaw awkward
expect 0 "flawed skipped: time travel needs sm_9990.* 1 skipped" "$1" --flaw missing
expect 77 "0 passed" "$1" --flaw no_checks
if [[ $LADDER_BACKEND == gpu ]]; then
  expect 0 "cached: the data fits in L2" "$1"
else
  expect 0 "step bytes efficiency" "$1" --json rows.json
  expect 1 "^ ?$" grep '"median_ms": [0-9]' rows.json
fi
