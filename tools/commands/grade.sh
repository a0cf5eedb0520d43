# shellcheck shell=bash
# ladder grade: grades a folder per student into grades.csv and grades.xml.
# shellcheck source=tools/grading.sh
source "${BASH_SOURCE%/*}/../grading.sh"

class="" output=. set_work=()
while (($#)); do
  case $1 in
    --cpu | --gpu-only) choose_graders "$1" ;;
    --output)
      [[ -n ${2:-} ]] || stop 2 "--output needs a folder"
      output=$2
      shift
      ;;
    -*) stop 2 "unknown option $1; grade takes DIR, exercises' names, --output FOLDER, --cpu and --gpu-only" ;;
    *)
      if [[ -z $class ]]; then
        class=${1%/}
      else
        find_exercise "$1"
        [[ " ${set_work[*]} " == *" $name "* ]] || set_work+=("$name")
      fi
      ;;
  esac
  shift
done
[[ -n $class ]] || stop 2 "grade what? Give a folder that holds a folder for each student"
[[ -d $class ]] || stop 2 "'$class' is not a folder"

students=()
for student in "$class"/*/; do
  if [[ -d $student && ! $student -ef $output ]]; then students+=("${student%/}"); fi
done
((${#students[@]})) || stop 2 "'$class' holds no folders. It needs one for each student, as in $class/ada/vector_add.cu"

# Sets `submission` to the student's file for the selected exercise, which may lie in their work/.
find_submission() {
  for submission in "$1"/{,work/,*/}"$name.cu"; do
    if [[ -e $submission ]]; then return; fi
  done
  return 1
}

# Unless they are named, the exercises are those that anybody has handed in.
if ((${#set_work[@]} == 0)); then
  for candidate in "${exercise_folders[@]}"; do
    select_exercise "$candidate"
    for student in "${students[@]}"; do
      if find_submission "$student"; then set_work+=("$name") && break; fi
    done
  done
fi
for file in "$class"/*/{,work/}*.[cC][uU]; do
  [[ ! -e $file ]] || { try_exercise "$file" && [[ $file == */"$name.cu" ]]; } ||
    say "ignoring $(printf %q "$file"): no exercise has that name"
done
((${#set_work[@]})) || stop 2 "no student's folder holds an answer, such as vector_add.cu"
{ mkdir -p "$output" && [[ -w $output ]]; } || stop 2 "cannot write to the folder '$output'"

say "this runs the students' code with your rights. It is no sandbox"
tree=""
for exercise in "${set_work[@]}"; do
  find_exercise "$exercise"
  if has_usable_gpu; then prepare gpu && tree=$builds/gpu; fi
  if uses_simulator || [[ -z $tree ]]; then prepare cpu && tree=$builds/cpu; fi
done
build "$tree" gradebook 2>"$tree/build.log" || { cat "$tree/build.log" >&2 && exit 1; }

# Prints the four fields that the gradebook reads.
grade_submission() {
  local report status=0 result=missing
  if find_submission "$1"; then
    report=$(grade_file "$submission" 2>&1) || status=$?
    case $status in 0) result=pass ;; 77) result=skipped ;; *) result=fail ;; esac
  else
    report="There is no $name.cu."
  fi
  printf '%-8s %-24s %q\n' "$result" "$name" "${1##*/}" >&2
  printf '%s\0' "${1##*/}" "$name" "$result" "$report"
}

scratch=$(mktemp -d)
trap 'jobs -pr | xargs -r kill 2>/dev/null || true; rm -rf "$scratch"' EXIT
count=0
for student in "${students[@]}"; do
  for exercise in "${set_work[@]}"; do
    find_exercise "$exercise"
    while (($(jobs -pr | wc -l) >= jobs)); do wait -n || true; done
    count=$((count + 1))
    grade_submission "$student" >"$scratch/$count" &
  done
done
wait
for ((i = 1; i <= count; ++i)); do cat "$scratch/$i"; done |
  "$tree/bin/gradebook" "$output/grades.csv" "$output/grades.xml"
echo "Wrote $count grades to $output/grades.csv and $output/grades.xml."
