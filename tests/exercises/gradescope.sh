#!/usr/bin/env bash
# Does with the package what Gradescope does, on a minimal Debian: unpacks it, runs setup.sh, and then
# runs run_autograder on a submission, with no network.
#
#   sudo tests/exercises/gradescope.sh NEW_FOLDER
#
# It needs root, debootstrap, a Debian mirror and PyPI, so CTest does not run it.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/../../tools/common.sh"
# shellcheck source=tests/package/debian.sh
source "$root/tests/package/debian.sh"

[[ $# == 1 && ! -e $1 ]] || stop 2 "name a new folder for the Debian system"
require_debootstrap
system=$(realpath -m "$1")
make_debian "$system" "${DEBIAN_SUITE:-bookworm}"
cd "$system" && mkdir -p autograder/{source,submission,results}

"$root/ladder" grade --gradescope autograder.zip vector_add coalesced_transpose record_highs matmul
(cd autograder/source && cmake -E tar xf ../../autograder.zip && cp run_autograder ..)
in_debian "$system" /autograder bash /autograder/source/setup.sh

# One right, one right with Thrust, one slow, and one missing.
"$root/ladder" solution vector_add >"autograder/submission/vector_add (1).cu"
"$root/ladder" solution record_highs >autograder/submission/record_highs.cu
cp "$root"/exercises/*/*_coalesced_transpose/starter.cu autograder/submission/coalesced_transpose.cu
in_debian "$system" /autograder unshare --net /autograder/run_autograder

python3 - <<'END'
import json

with open("autograder/results/results.json") as file:
    scores = {test["name"].split(":")[0]: test["score"] for test in json.load(file)["tests"]}
assert scores == {"vector_add": 100, "record_highs": 100, "coalesced_transpose": 10, "matmul": 0}, scores
END
say "the package graded a submission on minimal Debian"
