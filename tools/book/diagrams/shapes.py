"""How the work of a product is dealt out to blocks."""

from __future__ import annotations

from ..svg import BLUE, GREEN, GREY, MARGIN, ORANGE, PURPLE, WHITE, WIDTH, Picture

TILE_COLOURS = (BLUE, GREEN, PURPLE, GREY, ORANGE)


def waves() -> Picture:
    picture = Picture(462, "Five tiles on four multiprocessors take two waves, or little over one")
    left, wave, row = MARGIN + 44, 190, 24
    halves = [(tile, 0.5) for tile in range(5) for _ in range(2)]
    plans = (
        ("A block a tile", [[(0, 1.0), (4, 1.0)], [(1, 1.0)], [(2, 1.0)], [(3, 1.0)]], 0.0),
        ("Split-K: every tile in two", [halves[first::4] for first in range(4)], 0.3),
        ("Stream-K: only the last wave is cut", [[(i, 1.0), (4, 0.25)] for i in range(4)], 0.12),
    )
    for index, (title, queues, adding) in enumerate(plans):
        top = 42 + 136 * index
        picture.heading(top - 16, title)
        end = left + wave * max(sum(length for _, length in queue) for queue in queues)
        for number, queue in enumerate(queues):
            x, y = float(left), top + row * number
            picture.note(MARGIN, y + row / 2, f"SM {number}")
            for tile, length in queue:
                label = f"tile {tile}" if length >= 0.5 else str(tile)
                picture.box(x, y, wave * length, row - 3, TILE_COLOURS[tile], label, size=13)
                x += wave * length
            if adding:
                picture.box(end, y, wave * adding, row - 3, WHITE, "+")
        done = end + wave * adding
        picture.line((done, top - 4), (done, top + 4 * row + 1), colour="#000", width=2)
    picture.note(
        MARGIN, 438, "Time runs to the right, until the black line. + adds the partial sums."
    )
    return picture


def stream_k() -> Picture:
    picture = Picture(232, "Four equal runs over three tiles make six pieces, each with a slot")
    slices, left = 8, MARGIN + 62
    width = (WIDTH - MARGIN - left) / (3 * slices)
    picture.heading(24, "Three tiles of 8 slices, and four sharers")
    for y, name in ((62, "tiles"), (112, "runs"), (162, "slots")):
        picture.note(MARGIN, y, name)
    for tile in range(3):
        x = left + tile * slices * width
        picture.box(x, 48, slices * width, 28, TILE_COLOURS[tile], f"tile {tile}")
    for sharer in range(4):
        picture.box(left + 6 * sharer * width, 98, 6 * width, 28, WHITE, f"sharer {sharer}")
    cuts = sorted({*range(0, 25, slices), *range(0, 25, 6)})
    for index, first in enumerate(cuts[:-1]):
        end = cuts[index + 1]
        tile, x = first // slices, left + first * width
        picture.box(x, 148, (end - first) * width, 28, TILE_COLOURS[tile], str(tile + first // 6))
        if first:
            picture.line((x, 76), (x, 98), dashed=True)
            picture.line((x, 126), (x, 148), dashed=True)
    picture.note(
        MARGIN,
        204,
        "A piece's slot is its tile plus its sharer. The fix-up adds slots\n"
        "0 and 1 for tile 0, then 2 and 3, then 4 and 5.",
    )
    return picture


DIAGRAMS = (waves, stream_k)
