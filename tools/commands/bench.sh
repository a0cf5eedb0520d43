# shellcheck shell=bash
# ladder bench: runs the experiments at full size and records them.
# shellcheck source=tools/common.sh
source "${BASH_SOURCE%/*}/../common.sh"

destination=$results_folder sources=()
while (($#)); do
  case $1 in
    --output)
      [[ ${2:-} == *.json && -d $(dirname "$2") ]] ||
        stop 2 "--output needs a .json file in a folder that exists"
      destination=$2
      shift
      ;;
    -*) stop 2 "unknown option $1; bench takes lessons and --output FILE" ;;
    *) sources+=("$(find_lesson "$1")") ;;
  esac
  shift
done
((${#sources[@]})) || mapfile -t sources < <(lesson_sources)

has_gpu || stop 77 "bench needs an NVIDIA GPU: the simulator keeps no time"
install_for gpu libpng-dev libjpeg-dev nlohmann-json3-dev
has_package nlohmann-json3-dev || stop 77 "bench needs the package nlohmann-json3-dev"
if [[ $destination == "$results_folder" ]]; then
  mkdir -p "$destination" || stop 2 "cannot write to $destination; name a file with --output"
fi
tree=$builds/gpu
configure "$tree" gpu
export_commit

names=()
for source in "${sources[@]}"; do
  name=$(basename "$source" .cu)
  problem=$(lesson_problem "$tree" "$name")
  if [[ -n $problem ]]; then
    say "$name is left out. It $problem"
  elif grep -q 'common/lesson.cuh' "$source"; then # only the kit writes results
    names+=("$name")
  fi
done
((${#names[@]})) || stop 2 "none of those lessons has experiments; they begin at lesson 05"
build "$tree" record_results "${names[@]}" || exit 1

# The raw results stay here, so that nothing is lost if recording them fails.
runs=$(cd "$tree" && pwd)/bench
rm -rf "$runs" && mkdir "$runs"
outcome=0 results=()
for i in "${!names[@]}"; do
  name=${names[i]} status=0
  say "[$((i + 1))/${#names[@]}] $name"
  (cd "$runs" && "../bin/$name" --full --no-bugs --json "$name.json") || status=$?
  # Where PyTorch is the baseline, a script adds its rows.
  if ((status == 0)) && [[ -f $root/tools/baselines/$name.py ]] && command -v python3 >/dev/null; then
    (cd "$runs" && python3 "$root/tools/baselines/$name.py" "$name.json") || status=$?
  fi
  if ((status != 0 && status != 77)); then outcome=1; fi
  if [[ -f $runs/$name.json ]]; then results+=("$runs/$name.json"); fi
done
((${#results[@]})) || stop $((outcome ? 1 : 77)) "no lesson produced results"
"$tree/bin/record_results" "$root/docs/results/targets.tsv" "$destination" "${results[@]}"
exit "$outcome"
