"""What a custom operator must get right. Run `python3 -m pytest` in this folder, on a GPU."""

import math

import pytest
import torch
from torch import Tensor

# isort: split
from ladder_softmax import softmax, softmax_backward

DTYPES = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
# Between them, these reach each kernel that launch_softmax can choose, in every dtype.
SHAPES = [(1,), (5, 3), (70, 64), (9, 100), (33, 77), (2, 3, 1023), (7, 4096), (3, 16392)]
SHAPES += [(3, 50257), (2, 1_000_003)]


def random_values(*shape: int, dtype: torch.dtype = torch.float32, seed: int = 1) -> Tensor:
    generator = torch.Generator().manual_seed(seed)
    return torch.randn(shape, generator=generator).to("cuda", dtype)


def assert_close(got: Tensor, wanted: Tensor) -> None:
    """Relative, because the default absolute tolerance is as large as a wide row's results."""
    limits = torch.finfo(got.dtype)
    relative = max(limits.eps, 1e-12 if got.dtype == torch.float64 else 1e-5)
    smallest = limits.tiny * limits.eps
    torch.testing.assert_close(got.double(), wanted, rtol=relative, atol=smallest)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", SHAPES)
def test_forward_matches_pytorch(shape: tuple[int, ...], dtype: torch.dtype) -> None:
    logits = random_values(*shape, dtype=dtype)
    assert_close(softmax(logits), logits.double().softmax(-1))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", SHAPES)
def test_backward_matches_pytorch(shape: tuple[int, ...], dtype: torch.dtype) -> None:
    logits = random_values(*shape, dtype=dtype).requires_grad_()
    out_grad = random_values(*shape, dtype=dtype, seed=2)
    (got,) = torch.autograd.grad(softmax(logits), logits, out_grad)
    exact = logits.detach().double().requires_grad_()
    (wanted,) = torch.autograd.grad(exact.softmax(-1), exact, out_grad.double())
    # Terms cancel, so the error follows their size and not the result's.
    largest_term = float(exact.detach().softmax(-1).max() * out_grad.abs().max())
    allowed = 16 * torch.finfo(dtype).eps * largest_term
    if dtype.itemsize == 2:
        allowed /= 8  # rounding to 16 bits dwarfs the error of the arithmetic
    torch.testing.assert_close(got.double(), wanted, rtol=0, atol=allowed)


def test_masked_values() -> None:
    logits = torch.tensor([[-math.inf, 5.0, 5.0], [-math.inf] * 3], device="cuda")
    assert softmax(logits).tolist() == [[0, 0.5, 0.5], [0, 0, 0]]


def test_view_that_starts_off_16_bytes() -> None:
    logits = random_values(1 + 4 * 64, dtype=torch.float16)[1:].view(4, 64)
    assert_close(softmax(logits), logits.double().softmax(-1))


@pytest.mark.parametrize("shape", [(0, 8), (8, 0)])
def test_empty_tensor(shape: tuple[int, int]) -> None:
    assert softmax(random_values(*shape)).shape == shape


@pytest.mark.parametrize("dtype", [torch.float16, torch.float64])
def test_opcheck(dtype: torch.dtype) -> None:
    logits = random_values(4, 40, dtype=dtype)
    torch.library.opcheck(torch.ops.ladder.softmax_backward.default, (softmax(logits), logits))
    torch.library.opcheck(torch.ops.ladder.softmax.default, (logits.requires_grad_(),))


@pytest.mark.parametrize("cols", [7, 16])
def test_gradcheck(cols: int) -> None:
    logits = random_values(3, cols, dtype=torch.float64).requires_grad_()
    assert torch.autograd.gradcheck(softmax, (logits,))


def test_gradient_with_strides_of_zero() -> None:
    logits = random_values(3, 8).requires_grad_()
    (gradient,) = torch.autograd.grad(softmax(logits).sum(), logits)
    torch.testing.assert_close(gradient, torch.zeros_like(gradient))  # a row always sums to 1


def test_uses_the_current_stream() -> None:
    values, busywork = random_values(8, 64), random_values(4096, 4096)
    # Running everything once also loads the kernels, which could synchronise the streams later.
    wanted = softmax_backward(softmax(values), values)
    logits = torch.zeros_like(values)
    torch.cuda.synchronize()

    side_stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
    with torch.cuda.stream(side_stream):
        for _ in range(20):
            torch.mm(busywork, busywork)
        logits.copy_(values)  # a kernel in any other stream would run first, and read zeros
        got = softmax_backward(softmax(logits), logits)
    torch.cuda.synchronize()
    assert torch.equal(got, wanted)


def test_rejects_what_the_kernels_cannot_read() -> None:
    logits = random_values(4, 8)
    for tensor, complaint in [
        (logits.cpu(), "needs a CUDA tensor"),
        (logits.int(), "float32 or float64, but got Int"),
        (logits.t(), "needs a contiguous tensor"),
        (logits[:, ::2], "needs a contiguous tensor"),
        (logits[0, 0], "at least one dimension"),
    ]:
        with pytest.raises(RuntimeError, match=complaint):
            softmax(tensor)
    for out_grad in [logits[:2], logits.half()]:
        with pytest.raises(RuntimeError, match="one shape, dtype and device"):
            softmax_backward(logits, out_grad)


def test_rejects_a_second_derivative() -> None:
    logits = random_values(4, 8).requires_grad_()
    (gradient,) = torch.autograd.grad(softmax(logits)[0, 0], logits, create_graph=True)
    with pytest.raises(NotImplementedError, match="no second derivative"):
        torch.autograd.grad(gradient.sum(), logits)
