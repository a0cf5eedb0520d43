"""Lessons 27 and 28: which lane holds what, and how tiles reach the Tensor Cores."""

from ..svg import BLUE, GREEN, GREY, INK, MARGIN, ORANGE, PURPLE, WHITE, Colour, Picture

REGISTER_COLOURS = (BLUE, GREEN, ORANGE, PURPLE)


def outline(picture: Picture, x: float, y: float, width: float, height: float) -> None:
    picture.add(
        "rect", x=x, y=y, width=width, height=height, fill="none", stroke=INK, stroke_width=2
    )


def lanes_of_8x8(picture: Picture, x: float, y: float, colour: Colour) -> None:
    """96 wide and 128 high. A cell is two neighbours in a row, and shows the lane that has them."""
    for lane in range(32):
        picture.box(x + 24 * (lane % 4), y + 16 * (lane // 4), 24, 16, colour, str(lane), 12)


def warp_tiles() -> Picture:
    picture = Picture(216, "A block takes a tile of c, a warp a quarter of it, in 16 fragments")
    side, top = 120, 44
    for left, title, note in (
        (16, "c", "a tile for each block"),
        (180, "A block's tile", "128 × 128"),
        (344, "A warp's tile", "64 × 64: 16 fragments\nof 16 × 16 sums"),
    ):
        picture.text(left + side / 2, 24, title, "middle", bold=True)
        picture.note(left + side / 2, 190, note, "middle")
    for row in range(4):
        for col in range(4):
            picture.box(16 + 30 * col, top + 30 * row, 30, 30, BLUE if row == col == 1 else WHITE)
            picture.box(344 + 30 * col, top + 30 * row, 30, 30, GREEN)
    for warp in range(4):
        x, y = 180 + 60 * (warp % 2), top + 60 * (warp // 2)
        picture.box(x, y, 60, 60, GREEN if warp == 1 else BLUE, f"warp {warp}")
    picture.arrow((62, 89), (176, 89))
    picture.arrow((300, 74), (340, 74))
    return picture


def chunks_at_edges() -> Picture:
    picture = Picture(262, "A chunk is read whole or not at all, so rows are padded with zeros")
    picture.heading(24, "A matrix of 3 × 19 halves, under a tile of 5 × 32")
    left, top, cell, height = 48, 66, 13, 22
    for chunk in range(4):
        picture.note(left + (8 * chunk + 4) * cell, top - 12, f"chunk {chunk}", "middle")
        for row in range(5):
            x, y = left + 8 * chunk * cell, top + row * height
            if row >= 3 or chunk == 3:
                picture.box(x, y, 8 * cell, height, GREY, "not read: zeros", 12)
                continue
            for i in range(8):
                inside = 8 * chunk + i < 19
                colour, label = (BLUE, "") if inside else (ORANGE, "0")
                picture.box(x + i * cell, y, cell, height, colour, label, 12)
            outline(picture, x, y, 8 * cell, height)
    for row in range(5):
        picture.note(left - 10, top + (row + 0.5) * height, str(row), "end")
    for y, length, name in ((196, 19, "cols = 19"), (218, 24, "pitch = 24")):
        picture.arrow((left, y), (left + length * cell, y))
        picture.text(left + length * cell + 8, y, name)
    picture.note(MARGIN, 244, "The orange zeros are in memory. The grey ones come from has().")
    return picture


def mma_fragments() -> Picture:
    picture = Picture(566, "The lanes and registers that hold a, b and the sums of mma.m16n8k16")
    picture.heading(24, "mma.sync m16n8k16: a cell is two neighbours, and its lane")
    left, sums_left = 76, 352

    def quarter(x: float, y: float, index: int, name: str) -> None:
        picture.text(x + 48, y - 10, name, "middle", REGISTER_COLOURS[index].line, 13, True)
        lanes_of_8x8(picture, x, y, REGISTER_COLOURS[index])

    picture.text(left + 100, 52, "a: 16 rows × 16 of k", "middle", bold=True)
    picture.text(sums_left + 48, 52, "sums: 16 × 8", "middle", bold=True)
    for half in range(2):
        y = 84 + 152 * half
        picture.note(MARGIN, y + 64, f"rows\n{8 * half}-{8 * half + 7}")
        quarter(left, y, half, f"a[{half}]: k 0-7")
        quarter(left + 104, y, half + 2, f"a[{half + 2}]: k 8-15")
        quarter(sums_left, y, half, f"sums[{2 * half}], sums[{2 * half + 1}]")
    picture.text(left + 100, 390, "b as stored: 8 rows × 16 of k", "middle", bold=True)
    picture.note(MARGIN, 486, "rows\n0-7")
    quarter(left, 422, 0, "b[0]: k 0-7")
    quarter(left + 104, 422, 1, "b[1]: k 8-15")
    note = "Row n of b gives\ncolumn n of the sums.\n\nTwo halves share a\nregister; two sums\ntake one each."
    picture.note(312, 486, note)
    return picture


def ldmatrix_lanes() -> Picture:
    picture = Picture(388, "Which lane gives ldmatrix the address of which chunk, for a and for b")
    picture.heading(24, "ldmatrix: a cell is a chunk, and the lane that points to it")
    top, width, height = 84, 52, 16
    for left, name in ((48, "a"), (284, "b")):
        picture.text(left + width, 52, f"16 rows of {name}", "middle", bold=True)
        for chunk, label in enumerate(("k 0-7", "k 8-15")):
            picture.note(left + (chunk + 0.5) * width, top - 10, label, "middle")
        for row in (0, 7, 8, 15):
            picture.note(left - 6, top + (row + 0.5) * height, str(row), "end")
        for lane in range(32):
            row, chunk = (
                (lane % 16, lane // 16)
                if name == "a"
                else (lane // 16 * 8 + lane % 8, lane // 8 % 2)
            )
            colour = REGISTER_COLOURS[lane // 8]
            picture.box(
                left + chunk * width, top + row * height, width, height, colour, str(lane), 12
            )
    for y, words in ((148, "one\nfragment"), (276, "the next\nfragment")):
        picture.note(396, y, words)
    picture.note(160, 212, "one\nfragment")
    picture.note(MARGIN, 364, "arrives in")
    for index, colour in enumerate(REGISTER_COLOURS):
        picture.box(88 + 94 * index, 352, 86, 24, colour, f"pairs[{index}]")
    return picture


def chunk_swizzle() -> Picture:
    picture = Picture(324, "Swizzled, the same chunk of eight rows lies in eight different columns")
    top, cell = 66, 23
    for left, title, mask, note in (
        (44, "Plain: chunk", 0, "8 chunks in the same 4 banks:\n8 turns"),
        (276, "Swizzled: chunk ^ (row & 7)", 7, "8 chunks in all 32 banks:\n1 turn"),
    ):
        picture.text(left + 4 * cell, 24, title, "middle", bold=True)
        picture.note(left, top - 12, "bank 0")
        picture.note(left + 8 * cell, top - 12, "31", "end")
        for row in range(8):
            picture.note(left - 8, top + (row + 0.5) * cell, str(row), "end")
            for chunk in range(8):
                x, colour = left + (chunk ^ (row & mask)) * cell, ORANGE if chunk == 2 else WHITE
                picture.box(x, top + row * cell, cell, cell, colour, str(chunk), 13)
        picture.note(left + 4 * cell, 274, note, "middle")
    picture.note(
        MARGIN, 308, "A cell is 16 bytes, or 4 banks. ldmatrix reads chunk 2 of rows 0 to 7."
    )
    return picture


def tma_box() -> Picture:
    picture = Picture(
        250, "The TMA copies a box of a matrix to a swizzled tile, and counts its bytes"
    )
    picture.text(116, 24, "Global memory", "middle", bold=True)
    picture.text(384, 24, "Shared memory", "middle", bold=True)
    picture.box(16, 44, 180, 130, WHITE)
    picture.note(24, 70, "the matrix that the\ntensor map describes")
    picture.box(150, 104, 66, 100, GREY)
    picture.box(150, 104, 46, 70, BLUE, "box")
    picture.add("circle", cx=150, cy=104, r=4, fill=INK)
    picture.text(142, 108, "(row, col)", "end")
    picture.note(183, 190, "zeros", "middle")
    picture.note(183, 218, "64 halves", "middle")
    picture.arrow((222, 110), (338, 110))
    picture.text(280, 96, "load_box", "middle")
    for row in range(8):
        for chunk in range(8):
            colour = BLUE if row < 6 and chunk < 6 else GREY
            picture.box(344 + 10 * (chunk ^ row), 50 + 14 * row, 10, 14, colour)
    picture.arrow((384, 164), (384, 192))
    picture.box(304, 194, 160, 42, ORANGE, "the mbarrier counts\nevery byte, zeros too", 13)
    return picture


def matrix_descriptor() -> Picture:
    picture = Picture(318, "The five fields of the 64 bits of a matrix descriptor")
    picture.heading(24, "A matrix descriptor: the grey bits are zero")
    fields = (
        (0, 13, BLUE, "start address / 16", "the first row's chunk"),
        (16, 29, GREEN, "leading byte offset / 16", "1: unused in this layout"),
        (32, 45, ORANGE, "stride byte offset / 16", "64: 8 rows of 128 bytes"),
        (49, 51, WHITE, "base offset", "0: the tile starts on 1024"),
        (62, 63, PURPLE, "swizzle", "1: 128 bytes"),
    )
    right, bit, top = 464, 7, 60
    picture.box(right - 64 * bit, top, 64 * bit, 28, GREY)
    for x, title in ((44, "Bits"), (104, "Field"), (290, "Ours")):
        picture.text(x, 114, title, bold=True)
    for index, (low, high, colour, name, value) in enumerate(fields):
        x, width = right - (high + 1) * bit, (high - low + 1) * bit
        picture.box(x, top, width, 28, colour)
        picture.note(x + width, top - 10, str(low), "end")
        y = 140 + 26 * index
        picture.box(MARGIN, y - 9, 18, 18, colour)
        for column, words in ((44, f"{low}-{high}"), (104, name), (290, value)):
            picture.text(column, y, words)
    note = (
        "The other swizzles: 0 is none, 2 is 64 bytes, and 3 is 32 bytes.\n"
        "Adding 2 to a descriptor moves its start by 32 bytes: 16 of k."
    )
    picture.note(MARGIN, 286, note)
    return picture


def wgmma_sums() -> Picture:
    picture = Picture(
        432, "Each warp of a warpgroup holds 16 rows of the sums, in 16 × 8 fragments"
    )
    picture.heading(24, "The 64 × 256 sums of a warpgroup")
    left, cell = 80, 12
    for warp in range(4):
        y = 42 + 22 * warp
        picture.text(MARGIN, y + 11, f"warp {warp}")
        for fragment in range(32):
            shown = warp == 3 and fragment in (0, 1, 31)
            picture.box(left + cell * fragment, y, cell, 22, BLUE if shown else WHITE)
    for fragment, x in ((0, 80), (1, 200), (31, 368)):
        picture.arrow((left + cell * (fragment + 0.5), 132), (x + 48, 162))
        picture.text(x + 48, 174, f"columns {8 * fragment}-{8 * fragment + 7}", "middle", size=13)
        for half in range(2):
            first, y = 4 * fragment + 2 * half, 188 + 104 * half
            colour = REGISTER_COLOURS[half]
            picture.box(x, y, 96, 104, colour)
            picture.text(x + 48, y + 52, f"sums[{first}]\nsums[{first + 1}]", "middle")
    picture.text(332, 292, "…", "middle")
    picture.note(MARGIN, 240, "rows\n48-55")
    picture.note(MARGIN, 344, "rows\n56-63")
    note = "In each 8 × 8 square, a lane has row lane / 4, from column lane % 4 × 2."
    picture.note(MARGIN, 414, note)
    return picture


def ring_barriers() -> Picture:
    picture = Picture(446, "A producer and consumers meet at each stage's full and empty barriers")
    picture.box(
        16, 16, 448, 30, BLUE, "The producer, one thread: waits for empty, then starts the TMA"
    )
    picture.box(
        16, 226, 448, 30, GREEN, "The consumers, 8 warps: wait for full, multiply, then arrive"
    )
    for slot in range(4):
        x = 16 + 114 * slot
        picture.box(x, 76, 56, 58, WHITE, f"stage {slot}\n48 KiB", 13)
        picture.box(x, 166, 56, 28, ORANGE, "full", 13)
        picture.box(x + 60, 120, 46, 28, PURPLE, "empty", 13)
        for start, end in ((46, 74), (134, 164), (194, 224)):
            picture.arrow((x + 28, start), (x + 28, end), colour=ORANGE.line)
        for start, end in ((226, 150), (120, 48)):
            picture.arrow((x + 83, start), (x + 83, end), colour=PURPLE.line)
    picture.text(MARGIN, 276, "full: 1 arrival and 48 KiB", colour=ORANGE.line)
    picture.text(464, 276, "empty: 1 arrival from each warp", "end", PURPLE.line)

    picture.heading(310, "The parity that each side waits for")
    left, cell = 128, 28
    for row, name in enumerate(("slice", "slot", "consumers: full", "producer: empty")):
        picture.text(MARGIN, 339 + 26 * row, name)
    for step in range(12):
        lap, x = step // 4, left + cell * step
        picture.text(x + cell / 2, 339, str(step), "middle")
        picture.text(x + cell / 2, 365, str(step % 4), "middle")
        picture.box(x, 378, cell, 26, ORANGE, str(lap % 2))
        if lap > 0:
            picture.box(x, 404, cell, 26, PURPLE, str((lap - 1) % 2))
    picture.box(left, 404, 4 * cell, 26, GREY, "no wait")
    return picture


def tile_rasterisation() -> Picture:
    picture = Picture(286, "Sixteen tiles in a square need fewer rows of a and b than two rows do")
    cell, top, side, running = 22, 66, 8, 16
    for left, title, band in ((40, "Row by row", 1), (280, "In bands of 4", 4)):
        picture.text(left + 4 * cell, 24, title, "middle", bold=True)
        rows, cols = set(), set()
        for index in range(side * side):
            within = index % (band * side)
            row, col = index // (band * side) * band + within % band, within // band
            colour = GREEN if index < running else WHITE
            picture.box(left + cell * col, top + cell * row, cell, cell, colour, str(index), 12)
            if index < running:
                rows.add(row)
                cols.add(col)
        picture.box(left - 22, top, 16, cell * len(rows), BLUE, "a", 13)
        picture.box(left, top - 22, cell * len(cols), 16, ORANGE, "b", 13)
        picture.note(
            left + 4 * cell,
            264,
            f"{running} blocks read {len(rows)} + {len(cols)} strips",
            "middle",
        )
    return picture


def multicast_pair() -> Picture:
    picture = Picture(246, "Each of two blocks fetches its own tile of a, and half of b for both")
    for rank, colour in enumerate((BLUE, GREEN)):
        x, y = 164 + 150 * rank, 90 + 70 * rank
        picture.box(x, 16, 150, 52, colour, f"half of b: block {rank}\nasks, both receive")
        picture.box(16, y, 126, 70, colour, f"128 rows of a:\nblock {rank} asks")
        picture.box(164, y, 300, 70, WHITE, f"block {rank}'s tile of c, 128 × 256")
        picture.arrow((x + 75, 68), (x + 75, 88))
        picture.arrow((142, y + 35), (162, y + 35))
    return picture


DIAGRAMS = (
    warp_tiles,
    chunks_at_edges,
    mma_fragments,
    ldmatrix_lanes,
    chunk_swizzle,
    tma_box,
    matrix_descriptor,
    wgmma_sums,
    ring_barriers,
    tile_rasterisation,
    multicast_pair,
)
