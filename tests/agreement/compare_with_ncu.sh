#!/usr/bin/env bash
# Checks access_patterns.tsv, which the simulator's profile must match, against a GPU's counters.
set -euo pipefail
[[ $# == 1 ]] || { echo "usage: $0 ACCESS_PATTERNS_BINARY" >&2; exit 2; }
table=$(dirname "$0")/access_patterns.tsv

ncu=$(command -v ncu || command -v /usr/local/cuda/bin/ncu) || { echo "skipped: no ncu"; exit 77; }
"$1" || exit

metrics=$(printf '%s.sum,' \
  l1tex__t_{requests,sectors}_pipe_lsu_mem_global_op_{ld,st} \
  l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{ld,st})
if ! csv=$("$ncu" --clock-control none --csv --print-units base --metrics "${metrics%,}" "$1"); then
  echo "$csv"
  # The user may not read the counters, the GPU has none for ncu, or another tool holds them.
  cannot_attach='ERR_NVGPUCTRPERM|Profiling is not supported on|driver resource was unavailable'
  [[ $csv =~ $cannot_attach ]] && exit 77
  exit 1
fi

# ncu prints a row for each kernel and metric. Loads and stores are added up.
measured=$(awk -F '","' -v OFS='\t' '
  /^"ID"/ { for (i = 1; i <= NF; ++i) if ($i == "Kernel Name") name_column = i }
  /^"[0-9]/ {
    name = $name_column; sub(/\(.*/, "", name)
    value = $NF; gsub(/[",]/, "", value)
    if (!(name in seen)) { seen[name]; order[++count] = name }
    sum[name, /t_requests/ ? 1 : /t_sectors/ ? 2 : 3] += value
  }
  END {
    for (i = 1; i <= count; ++i) {
      name = order[i]
      print name, sum[name, 1], sum[name, 2], sum[name, 3]
    }
  }' <<<"$csv")

diff -u --label expected --label ncu <(tail -n +2 "$table") - <<<"$measured"
echo "PASS: ncu agrees on all $(wc -l <<<"$measured") patterns"
