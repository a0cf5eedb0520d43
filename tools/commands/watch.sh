# shellcheck shell=bash
# ladder watch: grades on every save, and moves on when an answer passes.
# shellcheck source=tools/grading.sh
source "${BASH_SOURCE%/*}/../grading.sh"

wanted=""
for argument in "$@"; do
  case $argument in
    --cpu | --gpu-only) choose_graders "$argument" ;;
    -*) stop 2 "unknown option $argument; watch takes NAME, --cpu and --gpu-only" ;;
    *) [[ -z $wanted ]] || stop 2 "watch takes one exercise" ;;&
    *) wanted=$argument ;;
  esac
done

rule() { printf '\n---- %s %s\n' "$(date +%T)" "$1"; }

# Empty while the file is missing or empty, as it is for a moment when some editors save.
version() { if [[ -s $answer ]]; then { stat -Lc %y "$answer" && cksum <"$answer"; } 2>/dev/null || true; fi; }

wait_for_save() {
  local now empty_polls=0
  while now=$(version) && [[ -z $now || $now == "$seen" ]]; do
    if [[ -n $now ]]; then
      empty_polls=0
    elif ((++empty_polls == 10)); then
      rule "$(short_path "$answer") is empty or missing"
      echo "For a fresh starter, delete it and run ./ladder start $name."
    fi
    sleep 0.1
  done
  seen=$now
}

if [[ -n $wanted ]]; then find_exercise "$wanted"; else select_unfinished_exercise || finish_course; fi
trap 'echo && exit 130' INT
while true; do
  seen=""
  rule "$name"
  start_exercise
  if cmp -s "$answer" "$folder/starter.cu"; then seen=$(version); fi
  if uses_simulator; then prepare cpu; fi
  echo "Each save is graded. Ctrl-C stops. Stuck? ./ladder hint in another terminal."
  status=1
  while ((status != 0)); do
    wait_for_save
    rule "grading $(short_path "$answer")"
    grade_answer && status=0 || status=$?
    ((status != 2)) || exit 2
    if ((status == 77)) && needs_gpu; then exit 77; fi
    ((status != 1)) || echo "Save to try again. Stuck? ./ladder hint in another terminal."
    # What passed may have been saved over meanwhile.
    cmp -s "$answer" "$progress/$name.passed" || status=1
  done
  echo "To compare: ./ladder solution $name"
  select_next_exercise "$folder" || finish_course
done
