"""Adds Triton's FP16 product to lesson 28's results file."""

import sys
from collections.abc import Callable
from pathlib import Path

try:
    import torch
    from beside import add_triton
    from triton_product import multiply
except ImportError as missing:
    print(f"Triton's product is left out: {missing}; pip install torch triton", file=sys.stderr)
    sys.exit(77)


def random_matrix(rows: int, cols: int) -> torch.Tensor:
    return (torch.rand(rows, cols, device="cuda") * 2 - 1).half()


def is_right(a: torch.Tensor, b: torch.Tensor) -> bool:
    """Within the rounding to FP16, and the error of a float sum. FP16 sums would fail."""
    expected, terms = a.double() @ b.double().T, a.shape[1]
    return bool(torch.allclose(multiply(a, b).double(), expected, rtol=2**-11, atol=terms * 2**-21))


def prove(size: str) -> tuple[Callable[[], object], bool]:
    shape = size.split()[0]
    m, n, k = map(int, [shape[:-2]] * 3 if shape.endswith("^3") else shape.split("x"))
    a, b = random_matrix(m, k), random_matrix(n, k)
    awkward = random_matrix(1100, 72), random_matrix(264, 72)
    return lambda: multiply(a, b), is_right(*awkward) and is_right(a, b)


if __name__ == "__main__":
    sys.exit(add_triton(Path(sys.argv[1]), "hgemm_hopper", prove))
