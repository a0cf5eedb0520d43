"""Lesson 25's "row in registers", in Triton. docs/where_next.md explains it."""

import torch
import triton
import triton.language as tl


@triton.jit
def softmax_of_row(logits: tl.tensor, out: tl.tensor, cols: tl.tensor, span: tl.constexpr) -> None:
    start = tl.program_id(0).to(tl.int64) * cols
    col = tl.arange(0, span)  # a power of two, so a mask cuts it to the row
    held = tl.load(logits + start + col, mask=col < cols, other=-float("inf")).to(tl.float32)
    peak = tl.maximum(tl.max(held), -3.4e38)  # finite, even in a row that is all -inf
    powers = tl.exp(held - peak)
    total = tl.sum(powers)
    scale = tl.where(total == 0, 0.0, 1 / total)
    tl.store(out + start + col, powers * scale, mask=col < cols)


def softmax(logits: torch.Tensor) -> torch.Tensor:
    """Softmax of each row of a matrix on the GPU, with up to 32768 columns."""
    rows, cols = logits.shape
    if cols > 32768:
        raise ValueError(f"a row of {cols} values is too long for a block's registers")
    out = logits.new_empty(rows, cols)
    span = triton.next_power_of_2(cols)
    warps = triton.cdiv(span, 32 * 32)  # 32 values a thread, as in the lesson
    softmax_of_row[(rows,)](logits.contiguous(), out, cols, span, num_warps=warps)
    return out
