"""How the reduction, the matrix product and the scan share out their work."""

from ..svg import BLUE, GREEN, GREY, INK, MARGIN, ORANGE, WHITE, Colour, Picture


def reduction_tree() -> Picture:
    picture = Picture(316, "Two trees that add eight values in three rounds")
    side = 26
    # Each round is a stride, and the threads that add the value so far to their right.
    interleaved = [(stride, range(0, 8, 2 * stride)) for stride in (1, 2, 4)]
    sequential = [(stride, range(stride)) for stride in (4, 2, 1)]
    for left, name, rounds in (
        (MARGIN, "interleaved", interleaved),
        (256, "sequential", sequential),
    ):
        picture.text(left, 24, name, size=15, bold=True)
        values = [3, 1, 7, 0, 4, 1, 6, 3]
        centres = [left + side * (thread + 0.5) for thread in range(8)]
        y = 62
        for thread, value in enumerate(values):
            picture.note(centres[thread], 50, f"t{thread}", "middle")
            picture.box(left + side * thread, y, side, side, BLUE, str(value))
        for stride, threads in rounds:
            above, y = y + side, y + 58
            for thread in range(8):
                picture.box(left + side * thread, y, side, side, WHITE)
            for thread in threads:
                values[thread] += values[thread + stride]
                picture.box(left + side * thread, y, side, side, GREEN, str(values[thread]))
                picture.line((centres[thread], above), (centres[thread], y), width=1.3)
                picture.arrow((centres[thread + stride], above), (centres[thread] + 3, y - 1))
    picture.note(MARGIN, 287, "Working threads (green) are\nspread over every warp.")
    picture.note(256, 287, "They stay together,\nso whole warps rest.")
    return picture


def tiles() -> Picture:
    picture = Picture(520, "The block, warp and thread tiles of a matrix product")
    picture.heading(24, "A block keeps a tile of C,")
    picture.heading(44, "and walks along K")
    picture.note(MARGIN, 84, "One slice of A and one of B are\nin shared memory at a time.")
    faint = Colour("#eef4fb", WHITE.line)
    picture.box(142, 136, 108, 120, WHITE)
    picture.box(142, 176, 108, 40, faint)
    picture.box(169, 176, 9, 40, Colour(BLUE.line, BLUE.line))
    picture.arrow((184, 196), (220, 196))
    picture.text(150, 150, "A: M × K")
    picture.box(264, 16, 160, 108, WHITE)
    picture.box(344, 16, 40, 108, faint)
    picture.box(344, 43, 40, 9, Colour(BLUE.line, BLUE.line))
    picture.arrow((364, 58), (364, 94))
    picture.text(272, 30, "B: K × N")
    picture.box(264, 136, 160, 120, WHITE)
    picture.box(344, 176, 40, 40, BLUE)
    picture.text(272, 150, "C: M × N")

    top = 324
    picture.arrow((364, 216), (364, 274), (96, 274), (96, 292), colour=BLUE.line)
    picture.text(MARGIN, 306, "block tile: 128 × 128", bold=True)
    for warp in range(8):
        x, y = MARGIN + 80 * (warp % 2), top + 40 * (warp // 2)
        picture.box(x, y, 80, 40, GREEN if warp == 3 else BLUE, f"warp {warp}")
    picture.arrow((176, top + 60), (208, top + 60), colour=GREEN.line)
    picture.text(208, 306, "warp tile: 32 × 64", bold=True)
    for row in range(8):
        for col in range(16):
            lane = row % 4 * 8 + col % 8
            colour = Colour(ORANGE.line, GREEN.line) if lane == 0 else GREEN
            picture.box(208 + 16 * col, top + 16 * row, 16, 16, colour)
    picture.line((336, top), (336, top + 128), colour=INK, width=2)
    picture.line((208, top + 64), (464, top + 64), colour=INK, width=2)
    picture.text(208, 468, "thread tile: 8 × 8", colour=ORANGE.line, bold=True)
    picture.note(208, 494, "Each lane keeps four 4 × 4 squares\nin registers. These are lane 0's.")
    return picture


def scan_lookback() -> Picture:
    picture = Picture(
        296, "A tile adds up earlier tiles' own totals until it meets a running total"
    )
    picture.heading(24, "Tile 7 looks back")
    statuses = (("running", 31), ("running", 40), ("own", -6), ("own", 9), ("own", 5))
    for index, (status, value) in enumerate(statuses):
        x = MARGIN + 92 * index
        colour = (GREY, GREEN, BLUE, BLUE, ORANGE)[index]
        picture.note(x + 40, 52, f"tile {index + 3}", "middle")
        picture.box(x, 64, 80, 48, colour, f"{status}\n{value}".replace("-", "−"))
        if 1 <= index <= 3:
            picture.line((x + 40, 112), (x + 40, 138), width=1.3)
    picture.arrow((148, 138), (402, 138), (402, 164))
    picture.line((440, 112), (440, 130), width=1.3)
    picture.arrow((440, 130), (440, 164))
    picture.text(148, 156, "before tile 7: 40 − 6 + 9 = 43")
    picture.note(148, 180, "The first running total ends the search.")
    picture.box(384, 164, 80, 48, GREEN, "running\n48")
    picture.text(MARGIN, 244, "own", colour=BLUE.line, bold=True)
    picture.note(84, 244, "the sum of this tile alone, offered at once")
    picture.text(MARGIN, 268, "running", colour=GREEN.line, bold=True)
    picture.note(84, 268, "the sum of this tile and all before it, once that is known")
    return picture


DIAGRAMS = (reduction_tree, tiles, scan_lookback)
