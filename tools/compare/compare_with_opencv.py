"""Compares what lesson 30 writes with OpenCV's filters, on colour, grey, RGBA and 16-bit images.

Usage: python3 tools/compare/compare_with_opencv.py LESSON_30_BINARY [PHOTO]
Needs: pip install opencv-python-headless
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import cv2  # type: ignore[import-not-found, unused-ignore]
import numpy as np  # type: ignore[import-not-found, unused-ignore]
from numpy.typing import NDArray  # type: ignore[import-not-found, unused-ignore]

LOW, HIGH = 40, 120


def read(path: Path, mode: int) -> NDArray[np.generic]:
    pixels = cv2.imread(str(path), mode)
    if pixels is None:
        sys.exit(f"cannot read {path}")
    return np.asarray(pixels)


def compare(lesson: Path, photo: Path, folder: Path) -> bool:
    options = ["--size", "8", "--low", str(LOW), "--high", str(HIGH), "--input", str(photo)]
    subprocess.run([lesson, *options], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    colour = np.asarray(read(photo, cv2.IMREAD_COLOR), np.uint8)
    blurred = cv2.GaussianBlur(colour, (5, 5), 0, borderType=cv2.BORDER_REPLICATE)

    # OpenCV rounds grey in fixed point, so the filters of grey start from the lesson's formula.
    grey, blurred_grey = (
        ((np.asarray(bgr, np.int32) @ [114, 587, 299] + 500) // 1000).astype(np.uint8)
        for bgr in (colour, blurred)
    )
    across = cv2.Sobel(grey, cv2.CV_16S, 1, 0, borderType=cv2.BORDER_REPLICATE)
    down = cv2.Sobel(grey, cv2.CV_16S, 0, 1, borderType=cv2.BORDER_REPLICATE)
    expected = {  # each with the difference that rounding allows
        "blurred": (blurred, 0),
        "grey": (cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY), 1),
        "median": (cv2.medianBlur(grey, 3), 0),
        "equalised": (cv2.equalizeHist(grey), 1),
        "sobel": (np.minimum(np.abs(across) + np.abs(down), 255), 0),
        "edges": (cv2.Canny(blurred_grey, LOW, HIGH), 0),
    }

    print(f"{photo.name}, against OpenCV {cv2.__version__}")
    right = True
    for name, (theirs, allowed) in expected.items():
        mode = cv2.IMREAD_COLOR if name == "blurred" else cv2.IMREAD_GRAYSCALE
        ours = read(folder / "ladder-output" / "30" / f"{name}.png", mode)
        difference = np.abs(ours.astype(np.int32) - theirs.astype(np.int32))
        close = bool(difference.max() <= allowed)
        print(
            f"  {name:10} {np.count_nonzero(difference):6} of {difference.size} differ,"
            f" by at most {difference.max()}  {'PASS' if close else 'FAIL'}"
        )
        right = right and close
    return right


def main() -> int:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    lesson = Path(sys.argv[1]).resolve()
    shipped = Path(__file__).resolve().parents[2] / "data" / "coffee.png"
    colour = np.asarray(read(Path(sys.argv[2]) if sys.argv[2:] else shipped, cv2.IMREAD_COLOR))
    corner = colour[:131, :203].astype(np.uint8)  # no tile divides these sides
    forms = {
        "colour": colour.astype(np.uint8),
        "one_channel": cv2.cvtColor(corner, cv2.COLOR_BGR2GRAY),
        "opaque_rgba": cv2.cvtColor(corner, cv2.COLOR_BGR2BGRA),
        "16_bit": corner.astype(np.uint16) * 257,
        "one_pixel": corner[:1, :1],
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        outcomes = []
        for name, pixels in forms.items():
            cv2.imwrite(str(folder / f"{name}.png"), pixels)
            outcomes.append(compare(lesson, folder / f"{name}.png", folder))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
