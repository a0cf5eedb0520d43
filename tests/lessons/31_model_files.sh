#!/usr/bin/env bash
# A bad model or photo gives status 2 and its cause, with or without a GPU. A drawn digit is read.
set -u
lesson=$1
digits=$(dirname "$0")/../../data/digits
# shellcheck source=tests/lessons/refused.sh
source "${BASH_SOURCE%/*}/refused.sh"

# refused_model CAUSE FILE COMMAND...: the shipped model, with FILE passed through COMMAND.
refused_model() {
  cp "$digits"/{config.json,model.safetensors} model/
  LC_ALL=C "${@:3}" <"$digits/$2" >"model/$2"
  refused "$1" --model model --input seven.pgm
}

mkdir -p model
{
  echo "P2 12 12 1"
  tr '.#' '01' <<'PICTURE' | sed 's/./& /g'
............
............
............
...######...
........#...
.......#....
.......#....
......#.....
.....#......
.....#......
....#.......
............
PICTURE
} >seven.pgm

refused "cannot read missing/model.safetensors" --model missing --input seven.pgm
refused_model "cut off" model.safetensors head -c 200000
refused_model "Git LFS pointer" model.safetensors echo "version https://git-lfs.github.com/spec/v1"
refused_model "no tensor conv1.weight" model.safetensors sed 's/"conv1.weight"/"embed.weight"/'
refused_model "has no place" model.safetensors sed 's/"bn1.num_batches_tracked"/"attention.query_weights"/'
refused_model "expected [16, 16, 3, 3]" model.safetensors sed 's/\[16,16,3,3\]/[16,48,3,1]/'
refused_model "config.json" config.json head -c 40
refused_model "is it a timm model" config.json echo "{}"
refused_model "input_size[1] is 99999" config.json sed 's/28/99999/'
refused_model "std[0] is 0" config.json sed 's/0.31/0/'
refused_model resnetblur50 config.json sed '1a "architecture": "resnetblur50",'

cp "$digits"/{config.json,model.safetensors} model/
refused "needs a photo" --model model
refused "not a PNG, JPEG or PNM image" --input model/config.json
refused "both name seven.pgm" --input seven.pgm --output seven.pgm
refused "would overwrite" --model model --input seven.pgm --output model/model.safetensors
refused "limit is 1000" --size 1001

output=$("$lesson" --quick --model model --input seven.pgm --output seven.png 2>&1)
status=$?
[[ $status == 77 ]] && exit 0 # read, but there is nothing to run it on
[[ $status == 0 && -s seven.png && $(grep -m 1 '%  class' <<<"$output") == *seven ]] && exit 0
echo "seven.pgm gave status $status: $output"
exit 1
