#!/usr/bin/env bash
# A bad WAV file gives status 2 and its cause, with or without a GPU. A good one is read and drawn.
set -u
lesson=$1
# shellcheck source=tests/lessons/refused.sh
source "${BASH_SOURCE%/*}/refused.sh"

# 16-bit stereo at 8000 Hz, and a chunk of odd size.
header='RIFF\x38\0\0\0WAVEfmt \x10\0\0\0\x01\0\x02\0\x40\x1f\0\0\0\x7d\0\0\x04\0\x10\0note\x03\0\0\0abc\0'
printf '%b' "${header}data" '\x08\0\0\0' 'samples!' >good.wav
printf '%b' "${header}data" '\xf0\xff\xff\x7f' 'samples!' >absurd.wav
printf '%b' "${header/\\x38\\0\\0\\0/\\x30\\xf0\\xff\\x7f}data" '\0\xf0\xff\x7f' 'samples!' >piped.wav
head -c 60 good.wav >short.wav
echo "some text" >text.wav

refused "both name good.wav" --input good.wav --output good.wav
refused "cannot write" --output no/such/folder.png
refused "limit is" --size 2147483649

"$lesson" --input text.wav 2>&1 | grep "needs libsndfile" && exit 77
refused "cannot read missing.wav" --input missing.wav
refused "not a WAV or FLAC file" --input text.wav
refused "short.wav: the file is cut short" --input short.wav
refused "absurd.wav: the file is cut short" --input absurd.wav

# draws INPUT OUTPUT
draws() {
  local output status
  output=$("$lesson" --quick --input "$1" --output "$2" 2>&1)
  status=$?
  if [[ $output == *"2 samples at 8000 Hz, in 2 channel"* ]]; then
    [[ $status == 77 ]] && exit 0 # read, but there is nothing to draw it with
    [[ $status == 0 && -s $2 ]] && return
  fi
  echo "$1 gave status $status: $output"
  exit 1
}

draws <(cat piped.wav) piped.png
draws good.wav good.png
cmp good.png piped.png
