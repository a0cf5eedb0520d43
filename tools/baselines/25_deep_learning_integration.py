"""Adds Triton's softmax to lesson 25's results file."""

import math
import sys
from collections.abc import Callable
from pathlib import Path

try:
    import torch
    from beside import add_triton
    from triton_softmax import softmax
except ImportError as missing:
    print(f"Triton's softmax is left out: {missing}; pip install torch triton", file=sys.stderr)
    sys.exit(77)


def hard_logits(rows: int, cols: int) -> torch.Tensor:
    """Random rows, after the same hard ones as the lesson's."""
    logits = torch.rand(rows, cols, device="cuda") * 8 - 4
    logits[1] *= 15000
    logits[2] -= 1000
    logits[3] = 3
    logits[4, : cols // 2] = -math.inf
    logits[5] = -math.inf
    return logits.half()


def is_right(logits: torch.Tensor) -> bool:
    expected = logits.double().softmax(1).nan_to_num(0)
    return bool(torch.allclose(softmax(logits).double(), expected, rtol=2**-10, atol=2**-24))


def prove(size: str) -> tuple[Callable[[], object], bool]:
    rows, cols = map(int, size.split()[0].split("x"))
    logits = hard_logits(rows, cols)
    return lambda: softmax(logits), is_right(logits) and is_right(hard_logits(7, 1023))


if __name__ == "__main__":
    sys.exit(add_triton(Path(sys.argv[1]), "softmax", prove))
