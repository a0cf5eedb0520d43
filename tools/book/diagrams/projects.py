"""The projects' pictures: a blur's window, a ResNet, N bodies and a robot."""

from ..svg import BLUE, GREEN, GREY, MARGIN, ORANGE, PURPLE, WHITE, Picture


def sliding_window() -> Picture:
    picture = Picture(316, "One thread's window of five rows of sums, four pixels wide")
    side, left = 26, MARGIN + 2 * 26
    for pixel in range(8):
        picture.box(MARGIN + side * pixel, 20, side, side, BLUE if 2 <= pixel < 6 else GREY)
    picture.text(244, 33, "Load a row: four pixels,\nand two more on each side.")
    picture.arrow((left + 2 * side, 46), (left + 2 * side, 82))
    picture.note(left + 2 * side + 10, 64, "sum across")
    for row, name in enumerate(("y + 2", "y + 1", "y", "y − 1", "y − 2")):
        y = 82 + side * row
        picture.note(left - 8, y + side / 2, name, "end")
        for column in range(4):
            picture.box(left + side * column, y, side, side, ORANGE if row == 0 else WHITE)
    picture.text(
        244, 147, "The window, in registers.\nThe newest row (orange)\nreplaces the oldest."
    )
    picture.arrow((left + 2 * side, 212), (left + 2 * side, 264))
    picture.note(left + 2 * side + 10, 238, "sum down")
    for column in range(4):
        picture.box(left + side * column, 264, side, side, GREEN)
    picture.text(244, 277, "Store four pixels of row y.")
    return picture


def residual_block() -> Picture:
    picture = Picture(300, "A ResNet's layers, and one residual block")
    picture.heading(24, "The network")
    layers = ("convolution", "max\npool", "blocks", "average", "fully\nconnected")
    for index, name in enumerate(layers):
        x = MARGIN + 92 * index
        picture.box(x, 44, 80, 48, ORANGE if name == "blocks" else BLUE, name, size=13)
        if index > 0:
            picture.arrow((x - 12, 68), (x, 68))
    picture.heading(128, "One block")
    picture.arrow((MARGIN, 186), (60, 186))
    picture.box(60, 150, 108, 72, BLUE, "convolution\nBatchNorm\nReLU")
    picture.arrow((168, 186), (192, 186))
    picture.box(192, 150, 108, 72, BLUE, "convolution\nBatchNorm")
    picture.arrow((300, 186), (324, 186))
    picture.box(324, 170, 32, 32, GREEN, "+")
    picture.arrow((356, 186), (380, 186))
    picture.box(380, 170, 56, 32, BLUE, "ReLU")
    picture.arrow((436, 186), (464, 186))
    picture.arrow((36, 186), (36, 252), (340, 252), (340, 202), colour=GREEN.line)
    picture.note(188, 270, "the shortcut, which the code calls the residual", "middle")
    return picture


def implicit_gemm() -> Picture:
    picture = Picture(330, "A convolution as the product of a matrix of windows and the weights")
    side, shades = 20, (BLUE, GREEN, ORANGE)
    picture.text(MARGIN, 24, "input", bold=True)
    for y in range(5):
        for x in range(5):
            inside = 1 <= x <= 3 and 1 <= y <= 3
            colour = shades[y - 1] if inside else WHITE
            picture.box(MARGIN + side * x, 40 + side * y, side, side, colour)
    picture.note(MARGIN, 166, "Each square is\nall the channels\nof one pixel.")
    picture.arrow((96, 90), (128, 90), (128, 250), (144, 250))

    picture.text(144, 186, "windows: never stored", bold=True)
    picture.box(144, 200, 9 * side, 100, WHITE)
    for tap in range(9):
        picture.box(144 + side * tap, 240, side, side, shades[tap // 3])
    picture.note(234, 314, "k: 9 taps × input channels", "middle")

    picture.box(344, 16, 120, 9 * side - 12, WHITE)
    picture.box(404, 16, side, 9 * side - 12, PURPLE)
    picture.text(334, 24, "weights", "end", bold=True)
    picture.note(334, 52, "k × output\nchannels", "end")
    picture.box(344, 200, 120, 100, WHITE)
    picture.box(404, 240, side, side, PURPLE)
    picture.text(352, 214, "output", bold=True)
    picture.note(404, 314, "pixels × channels", "middle")
    return picture


def travelling_sources() -> Picture:
    picture = Picture(292, "Four lanes pass four sources round, so each meets each once")
    lanes, shades = 4, (BLUE, GREEN, ORANGE, PURPLE)
    for lane in range(lanes):
        picture.text(130 + 92 * lane, 24, f"lane {lane}", "middle", bold=True)
    for turn in range(lanes):
        y = 42 + 52 * turn
        picture.text(MARGIN, y + 14, f"turn {turn}")
        for lane in range(lanes):
            x, source = 94 + 92 * lane, (lane + turn) % lanes
            picture.box(x, y, 72, 28, shades[source], f"source {source}", size=13)
            if turn + 1 < lanes and lane > 0:
                picture.arrow((x + 16, y + 28), (x - 36, y + 52))
    picture.note(
        MARGIN,
        260,
        "A warp of four lanes. Targets stay in their lanes, and lane 0's source\ngoes to the last. No two lanes ever hold the same one.",
    )
    return picture


def stereo_depth() -> Picture:
    picture = Picture(300, "Disparity over focal length equals baseline over depth")
    point, cameras_y, picture_y = (210.0, 36.0), 244, 192
    share = (cameras_y - picture_y) / (cameras_y - point[1])
    for x, name, colour in ((90, "left", BLUE), (290, "right", GREEN)):
        picture.line((x, cameras_y), point, colour=colour.line, width=1.5)
        picture.line((x - 56, picture_y), (x + 56, picture_y), width=2)
        picture.line((x, cameras_y), (x, picture_y), dashed=True)
        seen_at = x + share * (point[0] - x)
        picture.line((x, picture_y), (seen_at, picture_y), colour=ORANGE.line, width=5)
        picture.box(x - 26, cameras_y, 52, 26, colour, name)
    picture.add("circle", cx=point[0], cy=point[1], r=5, fill=PURPLE.line)
    picture.arrow((160, 257), (116, 257))
    picture.arrow((220, 257), (264, 257))
    picture.note(190, 257, "baseline", "middle")
    picture.line((360, picture_y), (360, cameras_y))
    picture.note(368, 218, "focal\nlength")
    picture.line((420, point[1]), (420, cameras_y))
    picture.note(428, 140, "depth")
    picture.line((222, point[1]), (420, point[1]), dashed=True)
    picture.text(
        MARGIN, 60, "The disparity is\nthe two orange\nlengths together.", colour=ORANGE.line
    )
    picture.note(MARGIN, 285, "disparity / focal length = baseline / depth")
    return picture


def integrated_memory() -> Picture:
    picture = Picture(232, "The memories of a discrete GPU and of an integrated one")
    picture.heading(24, "Discrete: copy in, compute, copy out")
    picture.heading(140, "Integrated: map it, and copy nothing")
    for y in (44, 160):
        picture.box(MARGIN, y, 64, 52, BLUE, "CPU")
        picture.box(400, y, 64, 52, GREEN, "GPU")
        picture.line((80, y + 26), (104, y + 26), width=4)
        picture.line((376, y + 26), (400, y + 26), width=4)
    picture.box(104, 44, 92, 52, BLUE, "host\nmemory")
    picture.box(284, 44, 92, 52, GREEN, "device\nmemory")
    picture.line((196, 70), (284, 70))
    picture.note(240, 58, "PCIe", "middle")
    picture.box(104, 160, 272, 52, PURPLE, "one memory")
    return picture


DIAGRAMS = (
    sliding_window,
    residual_block,
    implicit_gemm,
    travelling_sources,
    stereo_depth,
    integrated_memory,
)
