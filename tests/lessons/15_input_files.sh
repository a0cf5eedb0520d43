#!/usr/bin/env bash
# Lesson 15 counts the words of any text file. The answers here do not come from its own reference.
set -u
export LC_ALL=C
lesson=$1

fail() {
  echo "FAIL: $file: $1"
  cat output.txt
  exit 1
}
expect() { grep -aEq -- "$1" output.txt || fail "no line matches '$1'"; }

refused() {
  file=$*
  "$lesson" "$@" >output.txt 2>&1
  (($? == 2)) || fail "it was not refused"
}

count() {
  file=$1
  "$lesson" --input "$file" >output.txt 2>&1
  local status=$?
  ((status == 77)) && exit 77
  ((status == 0)) || fail "exit status $status"
}

refused --input missing.txt
expect 'missing.txt'
refused --input .
refused --top many
: >empty.txt
refused --input empty.txt --size 100
printf 'caf\xe9 noir' >windows_1252.txt
refused --input windows_1252.txt
expect 'windows_1252.txt is not UTF-8 at byte 3'
printf 'a\0b\0' >unmarked_utf16.txt
refused --input unmarked_utf16.txt
expect 'zero bytes'

count empty.txt
expect '^0 words, 0 distinct'

# A byte order mark, CRLF, curly quotes, a dash, a no-break space and no final newline.
printf '\xef\xbb\xbfThe caf\xc3\xa9\r\nTHE \xe2\x80\x9cCaf\xc3\xa9\xe2\x80\x9d\xe2\x80\x94the\xc2\xa042' >utf8.txt
iconv -f UTF-8 -t UTF-16LE utf8.txt >little.txt
iconv -f UTF-8 -t UTF-16BE utf8.txt >big.txt
for text in utf8.txt little.txt big.txt; do
  count "$text"
  expect '^6 words, 3 distinct'
  expect '^ +3 the$'
  expect $'^ +2 caf\xc3\xa9$'
  expect '^ +1 42$'
done

# Any script's punctuation, symbols and emoji part words. Vowel signs and four-byte letters do not.
echo '山，川！「山」（川）山・हिन्दी।हिन्दी،𠮷田€𠮷田❤️山' >scripts.txt
count scripts.txt
expect '^10 words, 4 distinct'
expect '^ +4 山$'
expect '^ +2 हिन्दी$'
expect '^ +2 𠮷田$'

# All of ASCII, twice: digits, and two alphabets that fold into one.
printf '%b' "$(printf '\\x%02x' {1..127} {1..127})" >ascii.txt
count ascii.txt
expect '^6 words, 2 distinct'
expect '^ +4 abcdefghijklmnopqrstuvwxyz$'

# The hash reads only the start of a word, so these collide at 64 bits and must still be told apart.
stem=$(head -c 20000 /dev/zero | tr '\0' x)
echo "${stem}a ${stem}b ${stem}a $stem" >long.txt
count long.txt
expect '^4 words, 3 distinct'
expect 'two spellings: [1-9][0-9]* at 64 bits'
expect '^ +2 x+\.\.\. \(20001 bytes\)$'
