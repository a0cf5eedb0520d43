"""Prints src/common/formats/unicode_classes.hpp from the Unicode database in this Python.

Use the version of Unicode that Hugging Face's tokenizers have: 16, which is Python 3.14's.
"""

import itertools
import sys
import textwrap
import unicodedata
from collections.abc import Collection

EMOJI_MARKS = {0x20E3, 0xFE0E, 0xFE0F}
JOINERS = {0x200C, 0x200D}
# Symbols by category, but alphabetic: A to Z in circles and squares.
FRAMED_LETTERS = {
    first + letter for first in (0x24B6, 0x24D0, 0x1F130, 0x1F150, 0x1F170) for letter in range(26)
}
CODES = range(sys.maxunicode + 1)


def category(*names: str) -> set[int]:
    return {code for code in CODES if unicodedata.category(chr(code)).startswith(names)}


def table(name: str, codes: Collection[int]) -> str:
    pairs = itertools.pairwise([False, *(code in codes for code in CODES)])
    edges = ", ".join(hex(code) for code, (before, here) in enumerate(pairs) if before != here)
    lines = textwrap.fill(edges + "};", 100, initial_indent="    ", subsequent_indent="    ")
    return f"inline constexpr char32_t {name}[] = {{\n{lines}"


print(f"""\
// Classes of characters in Unicode {unicodedata.unidata_version}, from tools/data/make_unicode_classes.py.
// Each table lists the code points at which its class starts and stops, in turn.
#pragma once

#include <algorithm>
#include <cstddef>

namespace ladder::unicode {{

template <size_t count>
bool within(const char32_t (&edges)[count], char32_t code) {{
  return (std::upper_bound(edges, edges + count, code) - edges) % 2 == 1;
}}

// clang-format off
{table("letter_edges", category("L"))}

{table("number_edges", category("N"))}

// Accents and vowel signs that attach to a letter. The marks that make emoji are left out.
{table("mark_edges", category("M") - EMOJI_MARKS)}

// What a regular expression's \\w takes besides those letters and marks.
{table("other_word_edges", category("Nd", "Nl", "Pc") | EMOJI_MARKS | JOINERS | FRAMED_LETTERS)}

{table("space_edges", category("Z") | {*range(0x9, 0xE), 0x85})}
// clang-format on

}}  // namespace ladder::unicode""")
