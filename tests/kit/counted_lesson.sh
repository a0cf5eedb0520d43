#!/usr/bin/env bash
# counted_lesson.sh PROGRAM: on the simulator, each step's row and JSON hold its own totals.
set -u
# shellcheck source=tests/expect.sh
source "${BASH_SOURCE%/*}/../expect.sh"

# 8 warps copy 1024 bytes.
table="step        bytes efficiency wavefronts conflicts lanes atomics launches
       device copy     0          -          0         0     -       0        0 PASS
       in order     2048       100%          0         0  32.0       0        1 PASS
       half warps   2048       100%          0         0  16.0       0        1 PASS
       strided     16384        12%          0         0  32.0       0        1 PASS
       even banks   2048       100%         32        16  32.0       0        1 PASS
       atomics      1024       100%          0         0  32.0     256        1 PASS
       two hops     4096       100%          0         0  32.0       0        2 PASS"
expect 0 "$(tr -s '[:space:]' ' ' <<<"$table")" "$1" --json rows.json

expect_field() { expect 0 "\"$2\": ${3}[,}]" grep "\"step\": \"$1\"" rows.json; }
expect_field strided global_bytes 16384
expect_field strided sector_efficiency 0.125
expect_field strided sectors_per_request 32
expect_field "half warps" active_lanes 16
expect_field "even banks" shared_wavefronts 32
expect_field "even banks" bank_conflicts 16
expect_field atomics atomics 256
expect_field "two hops" launches 2
