"""Checks that lesson 31 gives a photo the five classes that timm does, with their probabilities.

hf download timm/resnet18.a1_in1k config.json model.safetensors --local-dir resnet18
python3 tools/compare/compare_resnet.py LESSON_BINARY resnet18 data/coffee.png
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import timm
import torch
from PIL import Image, ImageOps

TOLERANCE = 0.05  # of each probability, beyond the printed digits


def timm_guesses(folder: Path, photo: Path) -> dict[int, float]:
    model = timm.create_model(f"local-dir:{folder}", pretrained=True).eval()
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    image = prepare(ImageOps.exif_transpose(Image.open(photo)).convert("RGB"))
    with torch.no_grad():
        percentages, labels = (100 * model(image[None])[0].softmax(0)).topk(5)
    return dict(zip(labels.tolist(), percentages.tolist()))


def lesson_guesses(lesson: Path, folder: Path, photo: Path) -> dict[int, float]:
    with tempfile.TemporaryDirectory() as scratch:
        command = [
            f"{lesson.resolve()}",
            f"--model={folder.resolve()}",
            f"--input={photo.resolve()}",
        ]
        run = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, text=True, check=False)
    print(run.stdout)
    if run.returncode != 0:
        sys.exit(run.returncode)
    lines = re.findall(r"([\d.]+)%  class (\d+)", run.stdout)
    return {int(label): float(percentage) for percentage, label in lines}


def main() -> int:
    parser = argparse.ArgumentParser(description="Compares lesson 31's top five with timm's.")
    for name in "lesson", "model", "photo":
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    torch.set_num_threads(1)

    theirs = timm_guesses(arguments.model, arguments.photo)
    ours = lesson_guesses(arguments.lesson, arguments.model, arguments.photo)
    for label, percentage in theirs.items():
        print(f"timm: {percentage:8.4f}%  class {label}")
    # Rounding to half precision may swap two classes that are all but tied.
    same = ours.keys() == theirs.keys() and all(
        abs(ours[label] - wanted) <= 1e-4 + TOLERANCE * wanted for label, wanted in theirs.items()
    )
    print("PASS" if same else "FAIL")
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
