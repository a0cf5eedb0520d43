#!/usr/bin/env bash
# `ladder grade` on a class with awkward names and bad submissions. class_test.cpp has more layouts.
set -euo pipefail
# shellcheck source=tests/exercises/runner_setup.sh
source "$(dirname "$0")/runner_setup.sh"
right=$(solution_of vector_add)

has_rows() {
  local row
  for row in "${@:2}"; do
    grep -qE -- "$row"$'\r$' "$1" || { echo "no row /$row/ in:" && cat "$1" && exit 1; }
  done
}

expect 2 "'class' is not a folder" runner grade class
mkdir class
expect 2 "holds no folders" runner grade class
mkdir -p class/{'=1+1','<b>&"Ó, Néill"'/work,absent,looping,odd,quitter}
cp "$right" 'class/<b>&"Ó, Néill"/work/vector_add.cu'
touch class/absent/homework.cu
mkfifo class/odd/vector_add.cu
adding_with 'while (true) printf("\x01\xff]]>");' >class/looping/vector_add.cu
adding_with 'if (n == 1) exit(0);' >class/quitter/vector_add.cu

mkdir marks && echo "my own marks" >marks/grades.csv
LADDER_TIME_LIMIT=2 expect 0 "absent/homework.cu matches no exercise.*no sandbox.*\[6/6\].*Wrote 6 grades" \
  ladder grade class --cpu --output marks
has_rows marks/grades.csv "student,exercise,result,medal,reason,id,score,file" \
  "^'=1\+1,vector_add,missing,.*" '^"<b>&""Ó, Néill""",vector_add,pass,,,,100,".*/work/vector_add.cu"' \
  "^absent,vector_add,missing,,.*absent/homework.cu matches no exercise.,,0," \
  '^looping,vector_add,fail,,"an endless loop.*,10,looping/vector_add.cu' "^odd,vector_add,fail,,cannot read.*,0,.*" \
  "^quitter,vector_add,fail,,a call to exit.*,9[0-9],.*"
[[ $(<marks/grades.1.csv) == "my own marks" ]]

# Canvas's zip, with a second try, and an answer that is right but slow.
mkdir canvas
echo "not C++" >canvas/lovelaceada_11_501_vector_add.cu
cp "$right" canvas/lovelaceada_11_502_vector_add-1.cu
sed "1i // My own." "$(dirname "$(solution_of coalesced_transpose)")/starter.cu" >canvas/turingalan_LATE_12_503_coalesced_transpose.cu
(cd canvas && cmake -E tar cf ../submissions.zip --format=zip ./*)
printf 'Student,ID\r\n  Points Possible,\r\n"Lovelace, Ada",11\r\n"Turing, Alan",12\r\n"Hopper, Grace",13\r\n' >roster.csv
expect 0 "Wrote 6 grades" runner grade submissions.zip --cpu --roster roster.csv
has_rows grades.csv \
  '^"Lovelace, Ada",vector_add,pass,,.*lovelaceada_11_501_vector_add.cu.*,11,100,lovelaceada_11_502_vector_add-1.cu' \
  '^"Turing, Alan",coalesced_transpose,fail,,.*The result is right.*,12,75,.*' \
  '^"Hopper, Grace",vector_add,missing,,.*handed in nothing.*,13,0,'

command -v python3 >/dev/null || exit 0 # for a reader of XML that is not ours
python3 - <<'END'
from xml.etree import ElementTree

failures = {s.get("name"): s.get("failures") for s in ElementTree.parse("marks/grades.xml").getroot()}
passed = {'<b>&"Ó, Néill"': "0"}
assert failures == passed | dict.fromkeys(["=1+1", "absent", "looping", "odd", "quitter"], "1"), failures
END
