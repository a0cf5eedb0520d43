"""How lesson 25 lays threads over rows."""

from ..svg import BLUE, GREEN, INK, MARGIN, ORANGE, PURPLE, WHITE, Picture


def row_in_registers() -> Picture:
    picture = Picture(176, "128 threads hold a row of 512 chunks, four chunks each")
    picture.heading(24, "A row of 4096 values: 512 chunks, 128 threads")
    picture.note(MARGIN, 58, "chunk")
    picture.note(MARGIN, 88, "thread")
    for slot in range(4):
        x = 64 + 100 * slot
        picture.note(x + 48, 58, f"{128 * slot} to {128 * slot + 127}", "middle")
        picture.box(x, 72, 20, 32, BLUE, "0", 13)
        picture.box(x + 20, 72, 20, 32, GREEN, "1", 13)
        picture.box(x + 40, 72, 26, 32, WHITE, "…", 13)
        picture.box(x + 66, 72, 30, 32, ORANGE, "127", 13)
        picture.text(x + 48, 122, f"held[{slot}]", "middle")
    picture.note(MARGIN, 154, "Neighbouring threads load neighbouring chunks, so loads coalesce.")
    return picture


def row_teams() -> Picture:
    picture = Picture(292, "A row is shared by some lanes of a warp, by a block, or by a cluster")
    picture.heading(24, "The team grows with the row. Each colour is a row.")
    picture.text(MARGIN, 58, "64 values: 8 lanes, joined by shuffles")
    for lane in range(32):
        picture.box(MARGIN + 14 * lane, 72, 14, 26, (BLUE, GREEN, ORANGE, PURPLE)[lane // 8])
    picture.note(464, 110, "the 32 lanes of a warp", "end")
    picture.text(MARGIN, 136, "4096 values: a block, joined by shared memory")
    for warp in range(4):
        picture.box(MARGIN + 112 * warp, 150, 112, 26, BLUE, f"warp {warp}", 13)
    picture.text(MARGIN, 214, "131072 values: a cluster, joined by distributed shared memory")
    for block in range(8):
        picture.box(MARGIN + 56 * block, 228, 56, 26, BLUE, f"block {block}", 13)
    picture.note(MARGIN, 272, "In all three, a thread holds between 8 and 32 values.")
    return picture


def head_body_tail() -> Picture:
    cols, cell, left = 27, 10, 62
    picture = Picture(250, "Each row of odd width has its own head, aligned body and tail")
    picture.heading(24, f"Rows of {cols} values. The lines are 16-byte boundaries.")
    for row in range(4):
        y, start = 56 + 38 * row, row * cols % 8
        head = -start % 8
        chunks = (cols - head) // 8
        picture.note(MARGIN, y + 13, f"row {row}")
        for col in (*range(head), *range(head + 8 * chunks, cols)):
            picture.box(left + cell * (start + col), y, cell, 26, ORANGE if col < head else GREEN)
        for chunk in range(chunks):
            first = head + 8 * chunk
            label = f"{first} to {first + 7}"
            picture.box(left + cell * (start + first), y, 8 * cell, 26, BLUE, label, 13)
    for boundary in range(6):
        x = left + 8 * cell * boundary
        picture.line((x, 46), (x, 206), colour=INK, dashed=True)
    for x, colour, meaning in (
        (left, ORANGE, "head"),
        (150, BLUE, "body, with its columns"),
        (340, GREEN, "tail"),
    ):
        picture.box(x, 218, 14, 18, colour)
        picture.note(x + 22, 227, meaning)
    return picture


DIAGRAMS = (row_in_registers, row_teams, head_body_tail)
