# shellcheck shell=bash
# ladder check: grades one answer.
# shellcheck source=tools/grading.sh
source "${BASH_SOURCE%/*}/../grading.sh"

wanted="" file=""
while (($#)); do
  case $1 in
    --cpu | --gpu-only) choose_graders "$1" ;;
    --file)
      [[ -n ${2:-} ]] || stop 2 "--file needs a .cu file"
      file=$2
      shift
      ;;
    -*) stop 2 "unknown option $1; check takes NAME, --file F, --cpu and --gpu-only" ;;
    *) [[ -z $wanted ]] || stop 2 "check takes one exercise; a file goes after --file" ;;&
    *) wanted=$1 ;;
  esac
  shift
done
# A path in place of a name is the file to grade, and a file's name may tell its exercise.
if [[ -z $file && $wanted == *.cu && ($wanted == */* || -e $wanted) ]]; then file=$wanted wanted=""; fi
if [[ -n $wanted || -z $file ]] || ! try_exercise "$file"; then find_exercise "$wanted"; fi

if [[ -n $file ]]; then
  [[ -f $file && -r $file ]] || stop 2 "cannot read the file '$file'"
  [[ $file == *.cu ]] || stop 2 "'$file' is not a .cu file"
else
  [[ -f $answer ]] || stop 2 "there is no $(short_path "$answer") yet; ./ladder start $name makes it"
fi

say "grading ${file:-$(short_path "$answer")} as $name"
if [[ -n $file && ! $file -ef $answer ]]; then
  grade_file "$file" | fit_terminal
  exit
fi
status=0
grade_answer || status=$?
case $status in
  0) echo "Next: ./ladder solution $name to compare, or ./ladder start to go on." | fit_terminal ;;
  1) echo "Stuck? ./ladder hint $name" ;;
esac
exit "$status"
