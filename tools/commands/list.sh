# shellcheck shell=bash
# ladder list: the lessons, by chapter, and how far each exercise has got.
# shellcheck source=tools/common.sh
source "${BASH_SOURCE%/*}/../common.sh"

(($# == 0)) || stop 2 "list takes no arguments"
last_chapter=""
while read -r source; do
  chapter=$(basename "$(dirname "$source")")
  [[ $chapter == "$last_chapter" ]] || echo "${chapter#*_}"
  last_chapter=$chapter
  name=$(basename "$source" .cu)
  printf '  %s  %-29s %s\n' "${name%%_*}" "${name#*_}" "$(lesson_title "$source")"
done < <(lesson_sources)

exec bash "$root/tools/runner.sh" run progress
