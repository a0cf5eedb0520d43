#!/usr/bin/env bash
# every_step.sh LESSON [OPTIONS]: on the simulator, the lesson passes and skips no step.
set -euo pipefail

"$@" 2>&1 | tee output.txt

# The one exception: lesson 22's virtual memory starts with this call.
if grep -E '  skipped(:|$)' output.txt | grep -Fv 'the driver API (cuDeviceGetAttribute)'; then
  echo "FAIL: the steps just above must run on the simulator"
  exit 1
fi
