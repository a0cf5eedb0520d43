"""Edits the PTX that a simulated program carries as text, so that no mutant needs a compiler."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from removals import Kind, Removal

IMAGE = re.compile(rb"\.cudasim\.arch \d+\n[^\0]*")
FILE = re.compile(rb'^\.cudasim\.file (\d+) \d "(.*)"$', re.MULTILINE)
PLACE = re.compile(rb"^\.cudasim\.place (\d+) (\d+) (\d+) (\d+) (\d+)", re.MULTILINE)
ORDERING = rb"call|bar|barrier|mbarrier|membar|fence|cp\.async|wgmma|griddepcontrol"
TOKEN = re.compile(
    rb"^(?:\.\w+ )?\.(?P<sort>entry|func)\s+(?:\([^)]*\)\s*)?(?P<routine>[\w$]+)"
    rb"|\.loc\s+\d+ (?P<place>\d+) \d+"
    rb"|(?<=\s)(?P<statement>(?:" + ORDERING + rb")[.\s][^;]*;)",
    re.MULTILINE,
)
CALLEE = re.compile(rb"call\S*\s+(?:\([^)]*\),\s*)?([\w$]+)")
# A lesson stops if its reference is wrong, so this one always runs.
REFERENCE_KERNEL = b"product_in_double"


@dataclass(frozen=True)
class Statement:
    text: bytes
    offset: int
    routine: bytes
    place: int


class DeviceCode:
    def __init__(self, program: Path) -> None:
        self.program = program.read_bytes()
        (image,) = (found.span() for found in IMAGE.finditer(self.program))
        files = {
            number: Path(re.sub(rb"\\(.)", rb"\1", path).decode()).resolve()
            for number, path in FILE.findall(self.program, *image)
        }
        self.places = {
            int(number): (files[file], int(line), int(column), int(inlined_into))
            for number, file, line, column, inlined_into in PLACE.findall(self.program, *image)
        }
        self.statements: list[Statement] = []
        self.callers: dict[bytes, set[bytes]] = {}
        self.kernel_starts: dict[bytes, tuple[int, int]] = {}  # the span of the first .loc
        routine, is_kernel, place = b"", False, 0
        for token in TOKEN.finditer(self.program, *image):
            if token["routine"]:
                routine, is_kernel = token["routine"], token["sort"] == b"entry"
            elif token["place"]:
                place = int(token["place"]) or place
                if is_kernel:
                    self.kernel_starts.setdefault(routine, token.span())
            else:
                self.statements.append(Statement(token[0], token.start(), routine, place))
                if call := CALLEE.match(token[0]):
                    self.callers.setdefault(call[1], set()).add(routine)

    def statements_of(self, removal: Removal) -> list[Statement]:
        is_instruction = removal.kind is Kind.INSTRUCTION
        places: set[int] = set()
        # A place is numbered after the one that it was inlined into.
        for number, (file, line, column, inlined_into) in self.places.items():
            on_line = line == removal.line and file == removal.function.file
            if inlined_into in places or (
                on_line and (is_instruction or column in removal.columns)
            ):
                places.add(number)
        start = removal.name.encode() if is_instruction else b""
        return [s for s in self.statements if s.place in places and s.text.startswith(start)]

    def without(self, statements: list[Statement], alone: bool) -> bytes:
        """Blanks the statements. If `alone`, kernels that never get to one return at once."""
        mutant = bytearray(self.program)
        for statement in statements:
            size = len(statement.text)
            mutant[statement.offset : statement.offset + size] = b" " * size

        affected: set[bytes] = set()
        fresh = {statement.routine for statement in statements}
        while fresh:
            affected |= fresh
            fresh = {caller for each in fresh for caller in self.callers.get(each, ())} - affected
        for kernel, (start, end) in self.kernel_starts.items():
            if alone and kernel not in affected and REFERENCE_KERNEL not in kernel:
                mutant[start:end] = b"ret;".ljust(end - start)
        return bytes(mutant)
