# shellcheck shell=bash
# ladder start: begins the next exercise, or the named one.
# shellcheck source=tools/exercises.sh
source "${BASH_SOURCE%/*}/../exercises.sh"

[[ $# -le 1 && ${1:-} != -* ]] || stop 2 "start takes one exercise's name, or nothing"
if (($#)); then
  find_exercise "$1"
else
  select_unfinished_exercise || finish_course
fi
start_exercise
echo "Then ./ladder check grades it, or ./ladder watch on every save."
echo "Stuck? ./ladder hint"
