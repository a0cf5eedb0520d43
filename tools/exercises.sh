# shellcheck shell=bash
# The exercises, and the learner's progress. An exercise goes by its folder: exercises/basics/04a_NAME.
#
# Answers are $work/NAME.cu. In $work/.progress, `current` names the exercise last started,
# NAME.hints counts the hints shown, NAME.passed is the last answer that passed, and NAME.medal
# names its medal.
# shellcheck source=tools/common.sh
source "${BASH_SOURCE%/*}/common.sh"

progress=$work/.progress
exercise_folders=("$root"/exercises/{basics,advanced}/[0-9][0-9][a-z]_*)

# Sets folder, number ("04a"), name and answer.
select_exercise() {
  folder=$1
  local both=${folder##*/}
  number=${both%%_*} name=${both#*_}
  answer=$work/$name.cu
}

# Selects the exercise that "vector_add", "04a" or "4a" names, or a lesson's first. Fails if none.
try_exercise() {
  local candidate wanted=${1%.cu}
  for candidate in "${exercise_folders[@]}"; do
    select_exercise "$candidate"
    case ${wanted##*/} in
      "$name" | "${number}_$name" | "$number" | "${number#0}" | "${number%?}" | "$((10#${number%?}))") return ;;
    esac
  done
  return 1
}

# Selects the named exercise, or else the one last started.
find_exercise() {
  local wanted=${1:-$(cat "$progress/current" 2>/dev/null || true)}
  [[ -n $wanted ]] || stop 2 "no exercise is under way; name one, or begin with ./ladder start"
  try_exercise "$wanted" || stop 2 "there is no exercise called '$wanted'; ./ladder list shows them"
}

exercise_title() { sed -n '1s/^# //p' "$folder/exercise.md"; }
exercise_fact() { sed -n "/^## /q; s/^- $1: //p" "$folder/exercise.md"; }
exercise_task() {
  sed -E '1d; /^## /,$d; /^- (Sort|Needs|Flags): /d' "$folder/exercise.md" | without_blank_ends
}
hint_count() { grep -c '^## Hint' "$folder/exercise.md"; }

# exercise_section HEADING [NTH]
exercise_section() {
  awk -v heading="## $1" -v nth="${2:-1}" \
    '/^## / { inside = $0 == heading && ++seen == nth; next } inside' "$folder/exercise.md" |
    without_blank_ends
}

without_blank_ends() { printf '%s\n' "$(sed '/./,$!d')"; }

output_is_terminal=0
if [[ -t 1 ]]; then output_is_terminal=1; fi

# Markdown, with code indented and not fenced. For a terminal, each paragraph becomes one line, which
# fit_terminal breaks afresh.
as_plain_text() {
  awk -v join="$output_is_terminal" '
    function flush() { if (held != "") print held; held = "" }
    /^```/ { flush(); code = !code; next }
    code || !join || !NF || /^(    |\|)/ { flush(); print (code && NF ? "    " : "") $0; next }
    /^([-*]|[0-9]+\.) / { flush() }
    { sub(/^ +/, ""); held = held (held == "" ? "" : " ") $0 }
    END { flush() }'
}

# Breaks long lines between words, if they go to a terminal. Code, indented by four, is left alone.
fit_terminal() {
  [[ -t 1 ]] || { cat; return; }
  local size width line margin
  { size=$(stty size <&3 2>/dev/null) || size=0; } 3<&1
  width=${size#* }
  ((width >= 20 && width <= 100)) || width=100
  while IFS= read -r line; do
    if ((${#line} <= width)) || [[ ${line#// } == "    "* ]]; then
      printf '%s\n' "$line"
    else
      [[ $line =~ ^(//)?\ * ]] && margin=${BASH_REMATCH[0]}
      fold -s -w $((width - ${#margin})) <<<"${line#"$margin"}" | sed "s|^|$margin|; s| *$||"
    fi
  done
}

cpu_only="" # set by --cpu
has_usable_gpu() {
  [[ -z $cpu_only ]] || return 1
  : "${gpu_found:=$(has_gpu && has_nvcc && echo true || echo false)}"
  $gpu_found
}

needs_gpu() { [[ $(exercise_fact Needs) == *gpu* ]]; }
has_passed() { [[ -f $progress/$name.passed ]]; }

# A path as the learner would type it from here.
short_path() { echo "${1#"$PWD"/}"; }

make_work_folder() {
  mkdir -p "$progress" || stop 2 "cannot write to $work; set LADDER_WORK_DIR to a folder that you own"
}

# Selects the first exercise yet to pass that this machine can grade, looking after the folder
# given first. Fails if there is none.
select_next_exercise() {
  local candidate later=() earlier=()
  for candidate in "${exercise_folders[@]}"; do
    if [[ ${candidate##*/} > ${1:+${1##*/}} ]]; then later+=("$candidate"); else earlier+=("$candidate"); fi
  done
  for candidate in "${later[@]}" "${earlier[@]}"; do
    select_exercise "$candidate"
    if ! has_passed && { ! needs_gpu || has_usable_gpu; }; then return; fi
  done
  return 1
}

# Selects the exercise last started if it is yet to pass, and otherwise the next.
select_unfinished_exercise() {
  try_exercise "$(cat "$progress/current" 2>/dev/null || echo none)" || { select_next_exercise; return; }
  if has_passed || { needs_gpu && ! has_usable_gpu; }; then select_next_exercise "$folder"; fi
}

finish_course() { echo "You have passed every exercise that this machine can grade." && exit; }

# Copies the starter, unless there is an answer, and shows the task.
start_exercise() {
  local needs page state="Your earlier answer is kept in"
  make_work_folder
  if [[ ! -e $answer && ! -L $answer ]]; then
    (set -o noclobber && cat "$folder/starter.cu" >"$answer") || stop 2 "cannot write $answer"
  fi
  if cmp -s "$answer" "$folder/starter.cu"; then state="Edit"; fi
  echo "$name" >"$progress/current"
  needs=$(exercise_fact Needs)
  page=("$root/docs/lessons/${number%?}"_*.md)
  {
    printf '%s %s: %s (%s%s)\n\n' "$number" "$name" "$(exercise_title)" "$(exercise_fact Sort)" \
      "${needs:+; needs $needs}"
    exercise_task | as_plain_text
    printf '\nRead %s first.\n%s %s.\n' "$(short_path "${page[0]}")" "$state" "$(short_path "$answer")"
  } | fit_terminal
}
