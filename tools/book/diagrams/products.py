"""How dense and sparse products keep the whole GPU busy."""

from ..svg import BLUE, GREEN, GREY, INK, MARGIN, ORANGE, PURPLE, WHITE, Picture


def double_buffering() -> Picture:
    picture = Picture(236, "With two buffers, the next slice is fetched while this one is used")
    fetch, multiply, left = 44, 76, 92
    for top, name, period in ((24, "One buffer", fetch + multiply), (136, "Two buffers", multiply)):
        picture.heading(top, name)
        picture.note(MARGIN, top + 32, "fetch")
        picture.note(MARGIN, top + 64, "multiply")
        for index in range(3):
            colour = GREEN if period == multiply and index == 1 else BLUE
            start = left + fetch + index * period
            early = index > 0 and period == multiply
            asked = start - (multiply if early else fetch)
            picture.box(asked, top + 18, fetch, 28, colour, str(index))
            picture.box(start, top + 50, multiply, 28, colour, str(index))
    picture.arrow((380, 200), (456, 200))
    picture.note(418, 186, "time", "middle")
    return picture


def sgemm_waves() -> Picture:
    picture = Picture(372, "Five tiles on four multiprocessors, whole and with the last one split")
    left, length, height = 64, 184, 24
    for top, name, split in (
        (24, "Five tiles take as long as eight", False),
        (196, "Split-K shares out the fifth", True),
    ):
        picture.heading(top, name)
        for sm in range(4):
            y = top + 20 + sm * (height + 4)
            picture.note(MARGIN, y + height / 2, f"SM {sm}")
            picture.box(left, y, length, height, BLUE, f"tile {sm}")
            if split:
                picture.box(left + length, y, length / 4, height, ORANGE, "¼")
                picture.box(left + length * 5 / 4, y, 34, height, GREEN, "add")
            elif sm == 0:
                picture.box(left + length, y, length, height, ORANGE, "tile 4")
            else:
                picture.box(left + length, y, length, height, WHITE, "idle")
    picture.note(left + length / 2, 168, "first wave", "middle")
    picture.note(left + length * 3 / 2, 168, "last wave", "middle")
    picture.note(MARGIN, 346, "Each takes a quarter of K. A second pass adds the four sums.")
    return picture


def merge_path() -> Picture:
    picture = Picture(372, "The merge path of a matrix, cut into equal stretches for three threads")
    row_ends, thread_steps, side, left, top = (2, 2, 9, 11), 5, 32, 92, 78
    colours = (BLUE, ORANGE, PURPLE)
    picture.heading(24, "Right adds an entry, and down ends a row")
    picture.note(MARGIN, top - 18, "entry")
    for entry in range(row_ends[-1]):
        picture.note(left + side * (entry + 0.5), top - 18, str(entry), "middle")
    for row, end in enumerate(row_ends):
        picture.note(MARGIN, top + side * (row + 0.5), f"end = {end}")
        for entry in range(row_ends[-1]):
            picture.box(left + side * entry, top + side * row, side, side, WHITE)

    row = entry = 0
    for thread, colour in enumerate(colours):
        start = f"thread {thread} starts at step {thread * thread_steps}: row {row}, entry {entry}"
        points = [(left + side * entry, top + side * row)]
        for _ in range(thread_steps):
            if entry < row_ends[row]:
                entry += 1
            else:
                row += 1
            points.append((left + side * entry, top + side * row))
        picture.line(*points, colour=colour.line, width=5)
        picture.add("circle", cx=points[0][0], cy=points[0][1], r=6, fill=GREY.fill, stroke=INK)
        picture.text(MARGIN, 240 + 24 * thread, start, colour=colour.line, bold=True)
    picture.note(
        MARGIN,
        332,
        "The rows have 2, 0, 7 and 2 entries. Threads 0 and 1 stop inside\n"
        "row 2, so their sums are carried to thread 2, which ends it.",
    )
    return picture


DIAGRAMS = (double_buffering, sgemm_waves, merge_path)
