"""The kinds of memory, and the patterns of access that suit them."""

from ..svg import BLUE, GREEN, GREY, INK, MARGIN, ORANGE, PURPLE, WHITE, Colour, Picture


def memory_hierarchy() -> Picture:
    picture = Picture(404, "Registers, shared memory and L1, L2, global memory, and the host")
    picture.heading(24, "Nearer is faster, and smaller (sizes of an H100)")
    for x in (MARGIN, 256):
        middle = x + 104
        picture.box(x, 44, 208, 142, GREY)
        picture.note(middle, 58, "a multiprocessor", "middle")
        picture.box(x + 6, 72, 196, 44, ORANGE, "256 KiB of registers,\neach private to one thread")
        picture.box(x + 6, 122, 122, 58, GREEN, "shared memory\nfor a block,\nup to 227 KiB")
        picture.box(x + 132, 122, 70, 58, BLUE, "L1\ncache")
        picture.line((middle, 186), (middle, 204), width=6)
    picture.text(240, 112, "…", "middle", bold=True)
    picture.box(MARGIN, 204, 448, 36, BLUE, "L2 cache, 50 MiB: one for the whole GPU")
    picture.line((240, 240), (240, 268), width=6)
    picture.note(252, 254, "3,350 GB/s at most")
    label = (
        "global memory, 80 GiB: for every thread\nconstant, texture and local memory also live here"
    )
    picture.box(MARGIN, 268, 448, 52, PURPLE, label)
    picture.line((240, 320), (240, 352), width=1.5)
    picture.note(252, 336, "PCIe 5: 64 GB/s each way at most")
    picture.box(MARGIN, 352, 448, 36, WHITE, "host memory")
    return picture


def coalescing() -> Picture:
    picture = Picture(392, "A warp's load costs as many 32-byte sectors as its lanes touch")
    picture.heading(24, "A warp reads 32 floats. Memory serves sectors of 8.")
    cases = {
        "a[lane]": range(32),
        "a[lane + 1]": range(1, 33),
        "a[2 * lane]": range(0, 64, 2),
        "a[8 * lane], or down a column": range(0, 256, 8),
    }
    used = Colour(BLUE.line, "#ffffff")
    wasted = Colour(ORANGE.fill, "#ffffff")
    unread = Colour("#ffffff", GREY.fill)
    for index, (code, words) in enumerate(cases.items()):
        y = 62 + 74 * index
        sectors = {word // 8 for word in words}
        picture.text(MARGIN, y, code, bold=True)
        picture.text(
            464, y, f"{len(sectors)} sectors, {4 / len(sectors):.1%} used".replace(".0", ""), "end"
        )
        for sector in range(8):
            x = MARGIN + 54 * sector
            for word in range(8):
                spare = wasted if sector in sectors else unread
                colour = used if 8 * sector + word in words else spare
                picture.box(x + 6.25 * word, y + 16, 6.25, 28, colour)
            picture.box(x, y + 16, 50, 28, Colour("none", INK if sector in sectors else WHITE.line))
        picture.text(456, y + 28, "…", "middle")
    for x, colour, meaning in (
        (MARGIN, used, "wanted"),
        (130, wasted, "fetched for nothing"),
        (320, unread, "not fetched"),
    ):
        picture.box(x, 354, 14, 18, Colour(colour.fill, WHITE.line))
        picture.note(x + 22, 363, meaning)
    return picture


def banks_and_padding() -> Picture:
    picture = Picture(288, "A tile's column lies in one bank, unless it is padded or swizzled")
    picture.heading(24, "Four lanes read a column. Each cell shows its bank.")
    side, top = 30, 100
    layouts = (
        (MARGIN, "plain", "tile[4][4]", 4, False),
        (165, "padded", "tile[4][4 + 1]", 5, False),
        (344, "swizzled", "tile[y][x ^ y]", 4, True),
    )
    for left, name, code, pitch, is_swizzled in layouts:
        middle = left + side * pitch / 2
        picture.text(middle, 60, name, "middle", bold=True)
        picture.note(middle, 80, code, "middle")
        banks = [
            [(y * pitch + (x ^ y if is_swizzled else x)) % 4 for x in range(4)] for y in range(4)
        ]
        for y, row in enumerate(banks):
            for x, bank in enumerate(row):
                colour = (BLUE, GREEN, ORANGE, PURPLE)[bank]
                picture.box(left + side * x, top + side * y, side, side, colour, str(bank))
            if pitch > 4:
                picture.box(left + side * 4, top + side * y, side, side, WHITE, "·")
        outline = {"x": left, "y": top, "width": side, "height": 4 * side}
        picture.add("rect", "", **outline, fill="none", stroke=INK, stroke_width=3)
        column = [row[0] for row in banks]
        turns = max(map(column.count, column))
        picture.text(middle, 238, "1 turn" if turns == 1 else f"{turns} turns", "middle", bold=True)
    picture.note(MARGIN, 268, "Drawn with 4 banks. A GPU has 32, and word w lies in bank w % 32.")
    return picture


DIAGRAMS = (memory_hierarchy, coalescing, banks_and_padding)
