#!/usr/bin/env bash
# record_results.sh PROGRAM: results are merged without loss, and ratios are judged by the targets.
# shellcheck source=tests/build/setup.sh
source "${BASH_SOURCE%/*}/setup.sh"
cd "$scratch" || exit 1
printf 'experiment\tmust\taim\ncopy\t0.9\t1.5\nsum\t0.9\t1.5\n' >targets.tsv
record=("$1" targets.tsv)

# row LESSON EXPERIMENT STEP BASELINE MS VERIFIED
row() {
  printf '{"lesson": "%s", "experiment": "%s", "step": "%s", "baseline": %s, "size": "8",
           "median_ms": %s, "verified": %s, "rate": 1, "unit": "GB/s"}' "$@"
}
# results FILE GPU COMMIT LESSON EXPERIMENT MS: a baseline of 1 ms, a step of MS, and a wrong step.
results() {
  printf '{"gpu": "%s", "toolkit": "13.0", "commit": "%s", "rows": [%s, %s, %s]}' "$2" "$3" \
    "$(row "$4" "$5" vendor true 1 true)" "$(row "$4" "$5" ours false "$6" true)" \
    "$(row "$4" "$5" wrong false null false)" >"$1"
}

gpu="NVIDIA H100 80GB HBM3"
results a.json "$gpu" old 06 sum 2
results b.json "$gpu" old 05 copy 0.8
expect 0 "copy .* 1.250 .*\| met \|.* sum .* 0.500 .*\| not met" "${record[@]}" . a.json b.json
results a.json "$gpu" new 06 sum 0.5
expect 0 "copy .* 1.250 .* sum .* 2.000 .*\| aim met" "${record[@]}" . a.json
expect 0 '^6 $' grep -c '"lesson"' h100.json
expect 0 '"05".*"commit":"old".*"06".*"commit":"new"' cat h100.json
expect 0 "Lesson 05 .* wrong \| wrong result .* Lesson 06" cat h100.md

cp h100.json before.json
results c.json "NVIDIA H100 PCIe" new 05 copy 1
expect 2 "pass another --output" "${record[@]}" . c.json
head -c 50 a.json >cut.json
expect 2 "cut.json is not a results file" "${record[@]}" . cut.json
expect 2 "cut.json is not a results file" "${record[@]}" cut.json a.json
expect 0 "" cmp h100.json before.json

results d.json "NVIDIA GeForce RTX 4070 Ti SUPER" new 05 copy 500
expect 0 "rtx4070tisuper.json" "${record[@]}" . d.json
expect 0 "ours \| 500.0000 \| [^|]* \| 0.0020 " cat rtx4070tisuper.md

# Several sizes count by the worst, and by the step `chosen` even where another is faster.
sized() { row 11 copy "$2" "$3" "$4" true | sed "s/\"8\"/\"$1\"/"; }
printf '{"gpu": "T4", "toolkit": "13.0", "commit": "new", "rows": [%s, %s, %s, %s, %s]}' \
  "$(sized wide vendor true 8)" "$(sized wide chosen false 1)" "$(sized thin vendor true 1)" \
  "$(sized thin lucky false 0.1)" "$(sized thin chosen false 2)" >e.json
expect 0 "thin: the worst of 2, whose geometric mean is 2.000 .* 0.500 .* not met" \
  "${record[@]}" . e.json
