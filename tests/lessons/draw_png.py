"""draw_png.py ORIENTATION: turns rows of # (black), . (white) and - (clear) into a PNG."""

import struct
import sys
import zlib

GREY_AND_ALPHA = {"#": b"\x00\xff", ".": b"\xff\xff", "-": b"\x00\x00"}


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(rows: list[str], orientation: int) -> bytes:
    pixels = b"".join(b"\0" + b"".join(GREY_AND_ALPHA[mark] for mark in row) for row in rows)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBB3x", len(rows[0]), len(rows), 8, 4))
        + chunk(b"eXIf", struct.pack(">2sHIHHHIH6x", b"MM", 42, 8, 1, 0x112, 3, 1, orientation))
        + chunk(b"IDAT", zlib.compress(pixels))
        + chunk(b"IEND", b"")
    )


if __name__ == "__main__":
    sys.stdout.buffer.write(png(sys.stdin.read().split(), int(sys.argv[1])))
