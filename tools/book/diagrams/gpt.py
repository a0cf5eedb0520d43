"""Lesson 35: attention's tiles, a token's way through GPT-2, and the model on several GPUs."""

from ..svg import BLUE, GREEN, GREY, MARGIN, ORANGE, PURPLE, WHITE, Colour, Picture
from .timing import time_axis


def legend(picture: Picture, x: float, y: float, entries: list[tuple[Colour, str]]) -> None:
    for index, (colour, words) in enumerate(entries):
        picture.box(x, y + 44 * index, 18, 18, colour)
        picture.note(x + 26, y + 44 * index + 9, words)


def attention_tiles() -> Picture:
    picture = Picture(304, "A block walks along one row of the triangle of scores, tile by tile")
    left, top, side, own_row, own_col = 76, 66, 28, 5, 2
    picture.heading(24, "The scores of one head, in tiles")
    picture.note(left + 4 * side, top - 12, "keys", "middle")
    picture.note(left - 8, top + 4 * side, "queries", "end")
    for row in range(8):
        for col in range(8):
            colour = WHITE if col > row else ORANGE if col == row else BLUE
            if (row, col) == (own_row, own_col):
                colour = GREEN
            picture.box(left + side * col, top + side * row, side, side, colour)
    y = top + side * (own_row + 0.5)
    picture.arrow((left + 6, y), (left + side * (own_row + 0.8), y))
    entries = [
        (BLUE, "every key is visible"),
        (ORANGE, "some keys are\nhidden by the mask"),
        (WHITE, "all are hidden:\nnever computed"),
        (GREEN, "the only scores\nthat a block holds"),
    ]
    legend(picture, 316, top + 4, entries)
    picture.note(316, 262, "The arrow is one\nblock's loop.")
    return picture


def attention_phases() -> Picture:
    picture = Picture(452, "Score, soften and gather, with what one warp and one lane do in each")
    picture.heading(24, "1. Score: a lane takes one key")
    picture.box(16, 60, 144, 44, BLUE, "q: 16 × 128")
    picture.text(174, 82, "×", "middle")
    picture.box(188, 44, 144, 76, BLUE, "k: 32 × 128,\ntransposed")
    picture.text(346, 82, "=", "middle")
    picture.box(360, 60, 104, 44, ORANGE, "scores:\n16 × 32")
    for x, y, width in ((16, 60, 144), (188, 52, 144), (384, 60, 6)):
        picture.box(x, y, width, 5, Colour(GREEN.line, GREEN.line))

    picture.heading(152, "2. Soften: a warp takes one row")
    picture.box(16, 174, 104, 44, ORANGE, "32 scores")
    picture.arrow((120, 196), (166, 196))
    picture.box(168, 174, 144, 44, PURPLE, "new peak")
    picture.arrow((312, 196), (358, 196))
    picture.box(360, 174, 104, 44, ORANGE, "32 weights")
    picture.arrow((240, 218), (240, 242))
    picture.box(120, 244, 240, 30, PURPLE, "the old total and sums shrink")

    picture.heading(306, "3. Gather: a lane takes four columns")
    picture.box(16, 342, 104, 44, ORANGE, "weights:\n16 × 32")
    picture.text(134, 364, "×", "middle")
    picture.box(148, 326, 144, 76, BLUE)
    picture.arrow((292, 364), (318, 364))
    picture.note(305, 350, "+", "middle")
    picture.box(320, 342, 144, 44, PURPLE, "sums: 16 × 128")
    picture.box(16, 342, 104, 5, Colour(GREEN.line, GREEN.line))
    for i in range(4):
        picture.box(156 + 36 * i, 326, 3, 76, Colour(GREEN.line, GREEN.line))
        picture.box(328 + 36 * i, 342, 4, 5, Colour(GREEN.line, GREEN.line))
    picture.box(174, 354, 92, 20, Colour(BLUE.fill, BLUE.fill), "v: 32 × 128")
    picture.note(
        MARGIN, 428, "Green: one lane's share. Purple: kept in registers from tile to tile."
    )
    return picture


def weights_in_registers() -> Picture:
    picture = Picture(262, "Two fragments of scores are one first operand, with no lane changed")
    picture.heading(24, "A lane's eight weights for 16 keys stay in that lane")
    colours = (BLUE, GREEN, ORANGE, PURPLE)
    for col in range(2):
        picture.text(112 + 92 * col, 58, ("scores[j]", "scores[j + 1]")[col], "middle", size=13)
        for x in (112 + 92 * col, 346 + 76 * col):
            picture.note(x, 216, ("keys 0-7", "keys 8-15")[col], "middle")
        for row in range(2):
            index, y = 2 * col + row, 72 + 64 * row
            picture.box(70 + 92 * col, y, 84, 64, colours[index], f"[{2 * row}], [{2 * row + 1}]")
            picture.box(308 + 76 * col, y, 76, 64, colours[index], f"a[{index}]")
    for row in range(2):
        picture.note(MARGIN, 104 + 64 * row, f"rows\n{8 * row}-{8 * row + 7}")
    picture.text(384, 58, "the next product's a", "middle", size=13)
    picture.arrow((252, 136), (302, 136))
    picture.note(277, 122, "pack", "middle")
    picture.note(MARGIN, 242, "In each square: row lane / 4, columns lane % 4 × 2 and the next.")
    return picture


def values_transposed() -> Picture:
    picture = Picture(300, "ldmatrix.trans hands a lane two neighbouring keys of one column of v")
    picture.heading(24, "Which lane receives each half of an 8 × 8 matrix")
    cell, top = 23, 76
    for left, title in ((48, "ldmatrix, for k"), (280, "ldmatrix.trans, for v")):
        picture.text(left + 4 * cell, 48, title, "middle", bold=True)
        picture.note(left + 4 * cell, top - 10, "along the head", "middle")
        picture.note(left - 6, top + 4 * cell, "keys", "end")
        for key in range(8):
            for i in range(8):
                lane = 4 * key + i // 2 if left == 48 else 4 * i + key // 2
                colour = GREEN if lane == 9 else BLUE if lane < 4 else WHITE
                picture.box(left + cell * i, top + cell * key, cell, cell, colour, str(lane), 12)
    picture.note(48 + 4 * cell, 280, "phase 1 sums along the head", "middle")
    picture.note(280 + 4 * cell, 280, "phase 3 sums along the keys", "middle")
    return picture


def head_boxes() -> Picture:
    picture = Picture(392, "The slivers that eight wgmmas read from a tile of keys and of values")
    left, box = 56, 200
    for top, title in ((24, "Keys: a sliver is 16 columns"), (212, "Values: a sliver is 16 rows")):
        picture.heading(top, title)
        picture.note(left - 6, top + 96, "128\nrows", "end")
        for half in range(2):
            x = left + (box + 8) * half
            picture.note(x + box / 2, top + 22, f"box {half}: 64 columns", "middle")
            if top == 24:
                for sliver in range(4):
                    label = f"+{1024 * half + 2 * sliver}"
                    colour = GREEN if (half, sliver) == (0, 1) else BLUE
                    picture.box(x + 50 * sliver, top + 32, 50, 128, colour, label, 13)
            else:
                for sliver in range(8):
                    label = f"+{128 * sliver}" + ", and 1024 further" * half
                    colour = GREEN if sliver == 1 else BLUE
                    picture.box(x, top + 32 + 16 * sliver, box, 16, colour, label, 12)
    return picture


def ping_pong() -> Picture:
    picture = Picture(340, "Two warpgroups take turns, so that the Tensor Cores never stand idle")
    left, slot = 104, 30

    def work(top: float, group: int, products: int, softmax: int) -> None:
        colour, name = ((BLUE, "A"), (GREEN, "B"))[group]
        picture.box(left + slot * products, top + 18, 2 * slot, 28, colour, name)
        if softmax < 12:
            picture.box(left + slot * softmax, top + 50 + 32 * group, slot, 28, colour, name)

    for top, title in ((24, "In step: both soften at once"), (166, "Ping-pong: they take turns")):
        picture.heading(top, title)
        for row, name in enumerate(("products", "A's softmax", "B's softmax")):
            picture.text(left - 8, top + 32 + 32 * row, name, "end")
    for start in (0, 5):
        for group in range(2):
            work(24, group, start + 2 * group, start + 4)
        picture.box(left + slot * (start + 4), 42, slot, 28, GREY, "idle", 12)
    work(24, 0, 10, 12)
    for turn in range(6):
        work(166, turn % 2, 2 * turn, 2 * turn + 2)
    time_axis(picture, left, 300)
    return picture


def gpt2_layer() -> Picture:
    picture = Picture(420, "Each layer adds two corrections to a token's state")
    spine = 68
    picture.box(16, 16, 104, 28, GREY, "token")
    picture.arrow((spine, 44), (spine, 336))
    picture.note(spine - 8, 190, "state", "end")
    picture.box(16, 338, 104, 28, GREY, "norm")
    picture.arrow((120, 352), (146, 352))
    picture.box(148, 338, 120, 28, BLUE, "logits")
    picture.arrow((268, 352), (294, 352))
    picture.box(296, 338, 120, 28, GREY, "next token")
    for y, names in ((80, ("qkv", "attention", "project")), (220, ("expand", "GELU", "contract"))):
        picture.arrow((spine, y), (114, y))
        picture.box(116, y - 14, 72, 28, GREY, "norm")
        picture.arrow((188, y), (212, y))
        picture.box(214, y - 14, 84, 28, BLUE, names[0])
        picture.arrow((256, y + 14), (256, y + 48))
        picture.box(214, y + 50, 84, 28, GREEN if y == 80 else GREY, names[1])
        picture.arrow((214, y + 64), (190, y + 64))
        picture.box(116, y + 50, 72, 28, BLUE, names[2])
        picture.arrow((116, y + 64), (spine + 12, y + 64))
        picture.box(spine - 10, y + 54, 20, 20, WHITE, "+")
    picture.box(330, 92, 84, 40, ORANGE, "KV cache")
    picture.arrow((298, 80), (372, 80), (372, 90))
    picture.arrow((372, 132), (372, 144), (300, 144))
    picture.line((424, 62), (432, 62), (432, 302), (424, 302))
    picture.note(426, 190, "once for\neach layer", "end")
    picture.note(MARGIN, 394, "Blue boxes are matrix products. They hold nearly all the weights.")
    return picture


def prefill_and_decode() -> Picture:
    picture = Picture(222, "Prefill fills the KV cache in one pass; decode adds a token a pass")
    left, cell = 120, 38
    picture.heading(24, "The KV cache, a column a token")
    passes = (("prefill", 0, 5), ("decode", 5, 6), ("decode", 6, 7), ("decode", 7, 8))
    for row, (name, first, end) in enumerate(passes):
        y = 46 + 32 * row
        picture.text(MARGIN, y + 14, f"pass {row + 1}: {name}", size=13)
        for token in range(9):
            colour = BLUE if token < first else GREEN if token < end else WHITE
            picture.box(left + cell * token, y, cell, 28, colour, str(token) * (token < end))
    legend(picture, left, 186, [(GREEN, "written, then read")])
    legend(picture, left + 170, 186, [(BLUE, "only read")])
    return picture


def dependent_launch() -> Picture:
    picture = Picture(336, "A dependent launch starts and fetches weights while it waits")
    left, slot = 84, 25
    for top, title, period in ((24, "In order", 5), (162, "Programmatic dependent launch", 2)):
        picture.heading(top, title)
        for kernel in range(3):
            x, y = left + slot * period * kernel, top + 18 + 32 * kernel
            picture.text(left - 8, y + 14, f"kernel {kernel}", "end")
            picture.box(x, y, 1.4 * slot, 28, GREY, "start", 12)
            picture.box(x + 1.4 * slot, y, 2 * slot, 28, BLUE, "weights", 12)
            picture.box(x + 3.4 * slot, y, 1.6 * slot, 28, GREEN, "sums", 12)
    picture.note(left + 9 * slot + 12, 226, "Only the sums wait\nfor the kernel before.")
    time_axis(picture, left, 296)
    return picture


def tensor_parallel() -> Picture:
    picture = Picture(296, "expand is split by outputs and contract by inputs; one sum joins them")
    picture.heading(24, "The MLP on two ranks")
    for x, words in ((34, "state"), (112, "expand"), (184, "hidden"), (268, "contract")):
        picture.note(x, 52, words, "middle")
    picture.note(364, 52, "partial", "middle")
    picture.note(446, 52, "state", "middle")
    for rank, colour in enumerate((BLUE, GREEN)):
        top = 68 + 104 * rank
        middle = top + 44
        picture.box(26, middle - 16, 16, 32, GREY)
        picture.note(34, middle + 30, f"rank {rank}", "middle")
        picture.arrow((42, middle), (92, middle))
        for part in range(2):
            own = colour if part == rank else WHITE
            picture.box(96, top + 44 * part, 32, 44, own)
            picture.box(176, top + 44 * part, 16, 44, own)
            picture.box(224 + 44 * part, middle - 16, 44, 32, own)
        for start, end in ((128, 172), (192, 220), (312, 352)):
            picture.arrow((start, middle), (end, middle))
        picture.box(356, middle - 16, 16, 32, colour)
        picture.box(438, middle - 16, 16, 32, GREY)
        picture.arrow((372, middle), (398, 152 + 24 * rank))
        picture.arrow((412, 152 + 24 * rank), (436, middle))
    picture.box(368, 152, 76, 24, ORANGE, "all-reduce", 13)
    picture.note(
        MARGIN, 278, "A matrix has a row for each output. White parts are on the other rank."
    )
    return picture


DIAGRAMS = (
    attention_tiles,
    attention_phases,
    weights_in_registers,
    values_transposed,
    head_boxes,
    ping_pong,
    gpt2_layer,
    prefill_and_decode,
    dependent_launch,
    tensor_parallel,
)
