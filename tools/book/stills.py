"""Draws the still picture of a trace: one launch before a step, and one after it.

All that is counted or ordered comes from the trace, as in the viewer. There are no line numbers,
so a picture changes only when what its kernels do does.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

from . import BookError, traces
from .svg import BLUE, GREEN, GREY, INK, MARGIN, ORANGE, WHITE, WIDTH, Picture

LEFT = 64
PITCH = 12.5

Json = dict[str, Any]


class Launch:
    def __init__(self, run: Json, wanted: str) -> None:
        self.name, _, count = wanted.partition("/")
        named = [launch for launch in run["launches"] if launch["name"] == self.name]
        if len(named) < int(count or 1):
            raise BookError(f"the trace of {run['program']} has no launch {wanted}")
        self.run, self.data = run, named[int(count or 1) - 1]
        self.block = next(
            block for block in run["blocks"] if block["serial"] == self.data["serial"]
        )

    def steps(self) -> Iterator[Json]:
        for number, warp, _, _, shape, _, extras in self.block["steps"]:
            yield {**self.block["shapes"][shape], **extras, "number": number, "warp": warp}

    def telling(self, topic: str) -> Json:
        if topic not in self.block["telling"]:
            raise BookError(f"{self.name} has no step on the topic {topic}")
        number = self.block["telling"][topic]["step"]
        return next(step for step in self.steps() if step["number"] == number)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def runs_of_bits(mask: int) -> list[tuple[int, int]]:
    return [(run.start(), len(run[0])) for run in re.finditer("1+", f"{mask:b}"[::-1])]


def draw_title(picture: Picture, y: float, name: str, verdict: str) -> None:
    picture.heading(y, name)
    picture.text(WIDTH - MARGIN, y, verdict, "end", size=15, bold=True)


def draw_row(picture: Picture, y: float, name: str, active: int) -> None:
    picture.note(LEFT - 6, y + 6, name, "end")
    for slot in range(32):
        colour = BLUE if active >> slot & 1 else WHITE
        picture.box(LEFT + slot * PITCH, y, PITCH, 12, colour)


def fill(picture: Picture, x: float, y: float, width: float, height: float, colour: str) -> None:
    picture.add("rect", x=x, y=y, width=width, height=height, fill=colour)


def join(picture: Picture, y: float, lane: int, slot: float) -> None:
    picture.line((LEFT + (lane + 0.5) * PITCH, y + 28), (LEFT + slot * PITCH, y + 58), width=0.6)


# ---- Each of these draws one launch below y, and returns where it ends.


def draw_sectors(picture: Picture, y: float, launch: Launch, topic: str) -> float:
    step = launch.telling(topic)
    draw_title(picture, y, launch.name, counted(step["cost"], "sector"))
    draw_row(picture, y + 16, "lanes", step["lanes"])
    picture.note(LEFT - 6, y + 90, "sectors", "end")
    first = (32 - step["cost"]) / 2
    for index, (_, used) in enumerate(step["sectors"]):
        x = LEFT + (first + index) * PITCH + 1
        picture.box(x, y + 58, PITCH - 2, 64, WHITE)
        for start, length in runs_of_bits(used):
            fill(picture, x, y + 58 + 2 * start, PITCH - 2, 2 * length, BLUE.line)
    for lane, index in enumerate(step["sector"]):
        if index is not None:
            join(picture, y, lane, first + index + 0.5)
    words = f"One {step['kind']} uses {step['used']} of the {step['fetched']} bytes that it moves."
    picture.note(LEFT, y + 136, words)
    return y + 146


def draw_banks(picture: Picture, y: float, launch: Launch, topic: str) -> float:
    step = launch.telling(topic)
    turns, wide = int(step["cost"]), step["banksEach"]
    height = 4 if turns > 8 else 10
    draw_title(picture, y, launch.name, counted(turns, "turn"))
    draw_row(picture, y + 16, "lanes", step["lanes"])
    draw_row(picture, y + 58, "banks", 0)
    picture.note(LEFT - 6, y + 76 + turns * height / 2, "turns", "end")
    picture.box(LEFT, y + 75, 32 * PITCH, turns * height + 1, GREY)
    colour = ORANGE if turns > step["least"] else BLUE
    for lane, (bank, turn) in enumerate(zip(step["bank"], step["turn"])):
        if bank is not None:
            join(picture, y, lane, bank + wide / 2)
            x, top = LEFT + bank * PITCH + 0.5, y + 76 + turn * height
            fill(picture, x, top, wide * PITCH - 1, height - 1, colour.line)
    y += 90 + turns * height
    picture.note(LEFT, y, f"One {step['kind']} of shared memory. A bank serves one word a turn.")
    return y + 10


def draw_rounds(picture: Picture, y: float, launch: Launch, _: str) -> float:
    """The lanes that write to shared memory in each round of a loop with a barrier."""
    warps = launch.block["warps"]
    width, rounds, requests = 32 * PITCH / warps, [0] * warps, 0
    for step in launch.steps():
        warp = step["warp"]
        x, top = LEFT + warp * width, y + 10 + 10 * rounds[warp]
        if step["kind"] == "barrier":
            rounds[warp] += 1
            picture.box(x, top + 10, width - 3, 8, WHITE)
        elif step.get("topic") == "shared-write" and rounds[warp]:
            requests += 1
            each = (width - 3) / 32
            for start, length in runs_of_bits(step["lanes"]):
                fill(picture, x + start * each, top, length * each, 8, BLUE.line)
    draw_title(picture, y, launch.name, f"{requests} writes by a warp")
    picture.note(LEFT - 6, y + 20 + 5 * max(rounds), "rounds", "end")
    y += 32 + 10 * max(rounds)
    picture.note(LEFT, y, "A box is a warp in one round. Its dark lanes are at work.")
    return y + 10


def outline_of_warp(launch: Launch) -> list[Json]:
    """Warp 0's copies, waits and products. The first of several in a row stands for all."""
    outline: list[Json] = []
    for step in launch.steps():
        kind = "copy" if step.get("topic") == "shared-write" and "agent" in step else step["kind"]
        mark = {**step, "kind": kind}
        last = outline[-1] if outline else {}
        is_repeat = (kind, step.get("landed")) == (last.get("kind"), last.get("landed"))
        if step["warp"] == 0 and kind in ("copy", "wait", "product") and not is_repeat:
            outline.append(mark)
    return outline


def draw_warp(picture: Picture, y: float, launch: Launch, _: str) -> float:
    width, shown = 49.5, outline_of_warp(launch)[:9]
    left_of = {step["number"]: MARGIN + index * width for index, step in enumerate(shown)}
    draw_title(picture, y, launch.name, "")
    copies = 0
    for step in shown:
        x, kind = left_of[step["number"]], step["kind"]
        colour = {"copy": ORANGE, "wait": WHITE, "product": GREEN}[kind]
        picture.box(x, y + 16, width - 2, 26, colour, kind.replace("product", "mma"), 13)
        if kind == "copy":
            depth, start = y + 52 + 7 * (copies % 3), x + width / 2
            copies += 1
            end = left_of.get(step.get("landed", -1))
            rest = (
                [(end + width / 2, depth), (end + width / 2, y + 42)]
                if end
                else [(WIDTH - MARGIN, depth)]
            )
            picture.arrow((start, y + 42), (start, depth), *rest, colour=INK)
    picture.note(MARGIN, y + 82, "Each arrow is a copy in flight, up to the wait that covers it.")
    return y + 92


def draw_streams(picture: Picture, y: float, launch: Launch, _: str) -> float:
    """The work between the host's two waits around the launch."""
    deeds = launch.run["deeds"]
    own = next(i for i, deed in enumerate(deeds) if deed.get("launch") == launch.data["serial"])
    waits = [index for index, deed in enumerate(deeds) if deed["row"] == "host"]
    start = max(index for index in [-1, *waits] if index < own) + 1
    work = deeds[start : min(index for index in [len(deeds), *waits] if index > own)]
    rows = list(dict.fromkeys(deed["row"] for deed in work))
    first = min(deed["column"] for deed in work)
    length = max(deed["column"] for deed in work) - first + 1
    width = 16.5
    draw_title(picture, y, counted(len(rows), "stream"), f"{length} in a row")
    for row in range(len(rows)):
        picture.note(LEFT - 6, y + 26 + 24 * row, "stream", "end")
    for deed in work:
        x, is_kernel = LEFT + (deed["column"] - first) * width, deed["what"].startswith("kernel")
        if x + width < WIDTH:
            top = y + 16 + 24 * rows.index(deed["row"])
            picture.box(x, top, width, 20, BLUE if is_kernel else WHITE, "CK"[is_kernel], 12)
    y += 26 + 24 * len(rows)
    picture.note(LEFT, y, "C is a copy, and K a kernel. This shows order, not time.")
    return y + 10


DRAWERS: dict[str, Callable[[Picture, float, Launch, str], float]] = {
    "global-read": draw_sectors,
    "global-write": draw_sectors,
    "shared-read": draw_banks,
    "shared-write": draw_banks,
    "rounds": draw_rounds,
    "warps": draw_warp,
    "streams": draw_streams,
}


def still(trace: traces.Trace) -> str:
    if trace.topic not in DRAWERS:
        raise BookError(f"a trace's topic is one of {', '.join(DRAWERS)}, not {trace.topic}")
    run = traces.data_in(traces.recorded(trace.lesson, trace.options))
    picture = Picture(0, f"{trace.before}, and then {trace.after}")
    for wanted in trace.before, trace.after:
        picture.height = DRAWERS[trace.topic](
            picture, picture.height + 26, Launch(run, wanted), trace.topic
        )
    picture.height += MARGIN
    return picture.svg()
