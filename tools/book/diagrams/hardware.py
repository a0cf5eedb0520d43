"""Threads, warps and the multiprocessor that runs them."""

from ..svg import BLUE, GREEN, GREY, MARGIN, ORANGE, PURPLE, WHITE, Colour, Picture


def thread_hierarchy() -> Picture:
    picture = Picture(400, "A grid is made of blocks, and a block of threads in warps of 32")
    picture.heading(24, "A grid of 3 × 2 blocks")
    for y in range(2):
        for x in range(3):
            colour = BLUE if (x, y) == (1, 1) else WHITE
            picture.box(60 + 122 * x, 44 + 42 * y, 116, 36, colour, f"block ({x}, {y})")

    left, top, side = 60, 176, 18
    picture.line((182, 122), (left, top), dashed=True)
    picture.line((298, 122), (left + 16 * side, top), dashed=True)
    picture.text(222, 162, "16 × 8 threads", "middle", size=15, bold=True)
    for thread in range(128):
        x, y = thread % 16, thread // 16
        picture.box(left + side * x, top + side * y, side, side, (BLUE, GREEN)[thread // 32 % 2])
    for warp in range(4):
        picture.text(left + 16 * side + 12, top + side * (2 * warp + 1), f"warp {warp}")
    picture.box(left + 5 * side, top + 2 * side, side, side, Colour(ORANGE.line, ORANGE.line))
    picture.arrow((30, 342), (30, top + 2.5 * side), (left + 5 * side, top + 2.5 * side))
    picture.text(MARGIN, 354, "Thread (5, 2) is number 2 × 16 + 5 = 37: lane 5 of warp 1.")
    picture.text(MARGIN, 376, "In the grid it has x = 1 × 16 + 5 = 21 and y = 1 × 8 + 2 = 10.")
    return picture


def multiprocessor() -> Picture:
    picture = Picture(396, "A multiprocessor has four partitions, which share an L1 cache")
    picture.heading(24, "One multiprocessor of an H100, which has 132")
    units = (
        (46, ORANGE, "scheduler\n16 warps"),
        (46, BLUE, "16,384\nregisters"),
        (26, GREEN, "32 × FP32"),
        (26, GREEN, "16 × INT32"),
        (26, GREEN, "16 × FP64"),
        (26, PURPLE, "Tensor Core"),
        (26, WHITE, "load, store"),
    )
    for partition in range(4):
        x, y = MARGIN + 113 * partition, 49
        picture.box(x, 44, 109, 256, GREY)
        for height, colour, label in units:
            picture.box(x + 5, y, 99, height, colour, label)
            y += height + 4
    picture.box(MARGIN, 306, 448, 36, BLUE, "L1 cache and shared memory: 256 KiB between them")
    note = "In a cycle, each scheduler issues one instruction for one ready warp.\n"
    picture.note(
        MARGIN, 368, note + "A warp keeps its registers while it waits, so switching is free."
    )
    return picture


def divergence() -> Picture:
    picture = Picture(376, "A warp whose lanes disagree at a branch runs both sides in turn")
    every_lane, even, odd = range(32), range(0, 32, 2), range(1, 32, 2)
    before, after = ("before", every_lane, BLUE), ("after", every_lane, BLUE)
    cases = {
        "if (lane % 2 == 0) a(); else b();": (
            before,
            ("a()", even, GREEN),
            ("b()", odd, ORANGE),
            after,
        ),
        "if (warp % 2 == 0) a(); else b();": (before, ("a()", every_lane, GREEN), after),
    }
    notes = (
        "The warp runs both sides, each with half of its lanes idle (white).",
        "The lanes agree, so warp 0 runs only a(), and warp 1 only b().",
    )
    y = 24
    for (code, rows), note in zip(cases.items(), notes):
        picture.heading(y, code)
        picture.note(96, y + 24, "lane 0")
        picture.note(464, y + 24, "31", "end")
        y += 36
        picture.arrow((22, y), (22, y + 26 * len(rows) - 4))
        for label, active, colour in rows:
            picture.text(86, y + 11, label, "end")
            for lane in every_lane:
                picture.box(96 + 11.5 * lane, y, 11.5, 22, colour if lane in active else WHITE)
            y += 26
        picture.note(MARGIN, y + 14, note)
        y += 56
    return picture


DIAGRAMS = (thread_hierarchy, multiprocessor, divergence)
