"""Finds the waits, commits, fences, events and barriers in a lesson's source."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path


class Kind(Enum):
    """What can be removed, as a pattern for its source."""

    HOST_CALL = r"""(?P<name>cuda\w+Synchronize | cudaStreamWaitEvent | cudaEventRecord
                    | cudaGraphAddKernelNode | ladder::finish_kernels | (?<=\.)finish(?=\(\)))\("""
    # Lesson 23's wait_for() is not here: it is a load, whose value the kernel cannot do without.
    DEVICE_CALL = r"""(?<!void\ )\b(?P<name>(\w+::)*(__sync\w+ | __threadfence\w* | sync(_\w+)?
                      | (?!wait_for\()wait(_\w+)? | (commit|fence)_\w+ | (producer|consumer)_\w+
                      | arrive(_\w+)? | release(_\w+)? | begin_wgmmas | let_next_kernel_start))
                      (<[^;()]*>)?\("""
    # These share an asm statement with another instruction, so no call stands for them alone.
    INSTRUCTION = r"(?P<name>cp\.async\.bulk\.commit_group | barrier\.cluster\.(arrive|wait));"


# What stands before a member's name, such as `ring.full[slot].`
OWNER = re.compile(r"([\w:]+(\(\)|\[[^]]*\])?\.)*\Z")


@dataclass(frozen=True)
class Function:
    name: str
    file: Path
    lines: range
    words: frozenset[str]


@dataclass(frozen=True)
class Removal:
    label: str  # outlasts edits elsewhere in the file
    kind: Kind
    name: str
    function: Function
    line: int  # where clang says that it is
    columns: tuple[int, int]  # of the name and, for a static member's sake, of the object before it


def code_of(file: Path) -> str:
    return re.sub(r"//.*|^#.*", "", file.read_text(), flags=re.MULTILINE)


def line_at(code: str, offset: int) -> int:
    return code.count("\n", 0, offset) + 1


def end_of_brackets(code: str, start: int) -> int:
    depth = 0
    for offset in range(start, len(code)):
        depth += (code[offset] in "({") - (code[offset] in ")}")
        if depth == 0:
            return offset + 1
    raise ValueError(f"the bracket in line {line_at(code, start)} is never closed")


def functions_in(file: Path) -> Iterator[Function]:
    """A lambda counts as part of the function that it stands in."""
    code = code_of(file)
    head = re.compile(r"(?<![\w~])(?!__|decltype)(~?\w+)\([^;{}]*\{")
    end = 0
    while found := head.search(code, end):
        end = end_of_brackets(code, found.end() - 1)
        lines = range(line_at(code, found.start()), line_at(code, end) + 1)
        words = frozenset(re.findall(r"\w+", code[found.end(1) : end]))
        yield Function(found[1], file, lines, words)


def removals_in(file: Path) -> Iterator[Removal]:
    code = code_of(file)
    functions = list(functions_in(file))
    seen: Counter[str] = Counter()
    for kind in Kind:
        for found in re.finditer(kind.value, code, re.VERBOSE):
            margin = code.rfind("\n", 0, found.start())
            owner = OWNER.search(code, margin, found.start())
            assert owner  # it may be empty
            start = owner.start()
            if kind is Kind.INSTRUCTION:
                text, line = found["name"], line_at(code, code.rindex("asm", 0, start))
            else:
                text = " ".join(code[start : end_of_brackets(code, found.end() - 1)].split())
                before = code[:start].rstrip()  # all that a macro holds is at the macro's line
                line = line_at(code, len(before) if before.endswith("CUDA_CHECK(") else start)
            function = next(each for each in functions if line in each.lines)
            label = f"{file.name}: {function.name}: {text}"
            seen[label] += 1
            label += f" #{seen[label]}" if seen[label] > 1 else ""
            columns = found.start() - margin, start - margin
            yield Removal(label, kind, found["name"], function, line, columns)


def neighbourhood(centre: Function, functions: list[Function]) -> set[Function]:
    """All that call the function, and all that it and its direct callers call or launch."""
    callers = {centre} | {f for f in functions if centre.name in f.words}
    callees = set(callers)
    for _ in functions:
        callees |= {f for f in functions if any(f.name in known.words for known in callees)}
        callers |= {f for f in functions if any(known.name in f.words for known in callers)}
    return callees | callers
