"""What overlaps with what, and what limits a kernel's speed."""

from ..svg import BLUE, GREEN, INK, MARGIN, ORANGE, PURPLE, Colour, Picture


def time_axis(picture: Picture, left: float, y: float) -> None:
    picture.arrow((left, y), (464, y))
    picture.note(464, y + 14, "time", "end")


def stream_timeline() -> Picture:
    picture = Picture(330, "With a stream for each chunk, uploads, kernels and downloads overlap")
    left, slot = 96, 40
    colours = (BLUE, GREEN, ORANGE)
    for top, title, delay in ((24, "One stream", 3), (162, "Three streams, one for each chunk", 1)):
        picture.heading(top, title)
        for stage, engine in enumerate(("upload", "kernel", "download")):
            y = top + 18 + 32 * stage
            picture.text(left - 10, y + 14, engine, "end")
            for chunk, colour in enumerate(colours):
                picture.box(left + slot * (delay * chunk + stage), y, slot, 28, colour, str(chunk))
    picture.note(
        left + 5 * slot + 14,
        226,
        "Two copy engines and\nthe multiprocessors\nwork at the same time.",
    )
    time_axis(picture, left, 294)
    return picture


def pipeline_stages() -> Picture:
    picture = Picture(336, "With three stages, two copies are in flight during each multiply")
    left, slot, latency = 80, 32, 2

    def use_stage(y: float, step: int, copy_start: int, multiply_start: int) -> None:
        picture.box(left + slot * copy_start, y, slot * latency, 28, BLUE, f"copy {step}")
        picture.box(left + slot * multiply_start, y, slot, 28, GREEN, f"× {step}")

    picture.heading(24, "One stage: every multiply (×) waits for its copy")
    picture.text(MARGIN, 58, "stage 0")
    for step in range(4):
        use_stage(44, step, 3 * step, 3 * step + latency)

    picture.heading(108, "Three stages: copies run two steps ahead")
    for stage in range(3):
        picture.text(MARGIN, 142 + 32 * stage, f"stage {stage}")
    for step in range(10):
        # The first two copies start together, and each later one with the multiply two steps back.
        use_stage(128 + 32 * (step % 3), step, 0 if step < 2 else step, step + latency)
    time_axis(picture, left, 238)
    note = (
        "A stage is a buffer in shared memory. Step k uses stage k % 3,\n"
        "which is refilled as soon as every warp has finished with it.\n"
        "A copy takes no less time, but the multiplies no longer wait."
    )
    picture.note(MARGIN, 292, note)
    return picture


def roofline() -> Picture:
    picture = Picture(
        336, "Bandwidth limits a kernel left of the ridge, and arithmetic right of it"
    )
    picture.heading(24, "The roofline (both axes are logarithmic)")
    left, bottom, ridge, roof = 40, 290, 270, 96
    picture.arrow((left, bottom), (464, bottom))
    picture.arrow((left, bottom), (left, 62))
    picture.note(MARGIN, 50, "FLOP/s")
    picture.note(252, bottom + 24, "arithmetic intensity: flops for each byte moved", "middle")
    picture.line((ridge, roof), (ridge, bottom), dashed=True)
    picture.line((left, 260), (ridge, roof), colour=BLUE.line, width=3)
    picture.line((ridge, roof), (456, roof), colour=GREEN.line, width=3)
    picture.text(54, 128, "bandwidth\n× intensity", colour=BLUE.line, bold=True)
    picture.text(456, roof - 16, "peak arithmetic", "end", GREEN.line, bold=True)
    picture.text(ridge, roof - 16, "ridge", "middle")
    picture.note(ridge - 10, bottom - 14, "limited by memory", "end")
    picture.note(ridge + 10, bottom - 14, "limited by arithmetic")

    def kernel(x: float, y: float, colour: Colour) -> None:
        picture.add("circle", cx=x, cy=y, r=6, fill=colour.line, stroke=INK)

    kernel(84, 238, BLUE)
    picture.text(96, 246, "saxpy")
    kernel(400, 106, GREEN)
    picture.text(400, 136, "tiled matrix\nproduct", "middle")
    kernel(200, 222, PURPLE)
    picture.arrow((200, 214), (200, 152), colour=PURPLE.line)
    picture.text(208, 186, "waste\nless", colour=PURPLE.line)
    picture.arrow((208, 222), (330, 222), colour=PURPLE.line)
    picture.text(338, 222, "reuse data, to\nraise the roof", colour=PURPLE.line)
    return picture


DIAGRAMS = (stream_timeline, pipeline_stages, roofline)
