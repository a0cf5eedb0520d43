#!/usr/bin/env bash
# Lesson 32 refuses a bad video, gives the same frames by file and by pipe with any number of
# buffers, and keeps the finished frames of a stream that is cut short, stalls or is interrupted.
set -u
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"
lesson=$1

header='YUV4MPEG2 W19 H11 F25:1 Ip C420jpeg'
frame_bytes=$((19 * 11 + 2 * 10 * 6))
bytes_up_to() { echo $((${#header} + 1 + $1 * (6 + frame_bytes))); }
{
  echo "$header"
  for frame in 1 2 3 4 5 6 7; do
    echo FRAME
    seq "${frame}00" 999 | head -c $frame_bytes
  done
} >in.y4m

: >empty.y4m
printf 'YUV4MPEG2 W2 H2 C444\nFRAME\n' >444.y4m
printf 'YUV4MPEG2 W8000 H8000\nFRAME\nabc' >short.y4m
expect 2 'cannot read' "$lesson" --input missing.y4m
expect 2 'is empty' "$lesson" --input empty.y4m
expect 2 'unsupported pixel format' "$lesson" --input 444.y4m
expect 2 'frame 1 is cut off' "$lesson" --input short.y4m
expect 2 'both name' "$lesson" --input in.y4m --output in.y4m
# shellcheck disable=SC2094 # the lesson must notice just that
expect 2 'both name' "$lesson" --input - --output in.y4m <in.y4m
expect 2 'not a number' "$lesson" --input in.y4m --buffers 0

"$lesson" --input in.y4m --output serial.y4m --buffers 1 >/dev/null 2>&1
(($? == 77)) && exit 77

set -e
expect 0 'wrote 7 frames of 19x11' "$lesson" --input in.y4m --output triple.y4m
cmp serial.y4m triple.y4m
[[ $(head -1 triple.y4m) == "$header" && $(wc -c <triple.y4m) == $(bytes_up_to 7) ]]
expect 0 'match the CPU.s PASS' "$lesson" --input in.y4m --sharpen 1.5

"$lesson" --input - --output - --buffers 2 < <(cat in.y4m) 2>report.txt | cmp - serial.y4m
grep -q PASS report.txt

expect 2 'frame 6 is cut off.*the 5 before it' "$lesson" --input - --output cut.y4m \
  < <(head -c $(($(bytes_up_to 5) + 50)) in.y4m)
head -c "$(bytes_up_to 5)" serial.y4m | cmp - cut.y4m

# The source sends one frame, and then nothing until that frame has come out.
: >live.y4m
stall() {
  head -c "$(bytes_up_to 1)" in.y4m
  for _ in {1..100}; do
    [[ $(wc -c <live.y4m) == $(bytes_up_to 1) ]] && touch delivered && return
    sleep 0.1
  done
}
stall | "$lesson" --input - --output - >live.y4m 2>report.txt
[[ -e delivered ]]

# Ctrl-C ends an endless stream, most likely while a kernel runs. It comes once 7 frames are out.
endless() {
  cat in.y4m
  while tail -n +2 in.y4m; do :; done
}
for _ in {1..5}; do
  : >stopped.y4m
  "$lesson" --input - --output - < <(endless 2>/dev/null) >stopped.y4m 2>report.txt &
  running=$!
  while (($(wc -c <stopped.y4m) < $(bytes_up_to 7))); do
    kill -0 $running
    sleep 0.05
  done
  kill -INT $running
  wait $running
  frames=$(sed -n 's/^  wrote \([0-9]*\) frames.*/\1/p' report.txt)
  [[ $(wc -c <stopped.y4m) == $(bytes_up_to "$frames") ]]
  head -c "$(bytes_up_to 7)" stopped.y4m | cmp - serial.y4m
done
