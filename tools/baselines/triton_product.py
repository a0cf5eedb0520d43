"""Lesson 28's product, c = a * transpose(b), in Triton. docs/where_next.md explains it."""

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def multiply_tile(
    a: tl.tensor_descriptor, b: tl.tensor_descriptor, c: tl.tensor_descriptor, k: tl.tensor
) -> None:
    across, down = tl.num_programs(0), tl.num_programs(1)
    # Blocks that run together take tiles from one band of 8 rows, and share their operands in L2.
    row, col = tl.swizzle2d(tl.program_id(1), tl.program_id(0), down, across, 8)
    sums = tl.zeros((128, 256), tl.float32)
    for depth in range(0, k, 64):
        a_slice = a.load([128 * row, depth])  # a box that passes an edge is filled with zeros
        b_slice = b.load([256 * col, depth])
        sums = tl.dot(a_slice, b_slice.T, sums)
    c.store([128 * row, 256 * col], sums.to(tl.float16))


def multiply(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """FP16 matrices of m x k and n x k, where k and n are multiples of 8. It needs sm_90."""
    (m, k), n = a.shape, len(b)
    if b.shape != (n, k) or k % 8 != 0 or n % 8 != 0:
        raise ValueError(f"need m x k and n x k, with k and n in eights: {a.shape}, {b.shape}")
    c = a.new_empty(m, n)
    multiply_tile[triton.cdiv(n, 256), triton.cdiv(m, 128)](
        TensorDescriptor.from_tensor(a, [128, 64]),
        TensorDescriptor.from_tensor(b, [256, 64]),
        TensorDescriptor.from_tensor(c, [128, 256]),
        k,
        num_warps=8,
        num_stages=3,
    )
    return c
