"""Adds PyTorch's attention, and transformers' tokens a second, to lesson 35's results file."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Names a slow part before it starts, and then says how long it took."""
    print(f"{name}: ", end="", flush=True)
    start = time.perf_counter()
    try:
        yield
    finally:
        print(f"{time.perf_counter() - start:.1f} s", flush=True)


try:
    with stage("importing PyTorch"):
        import torch
        from beside import Row, measure, row_like
        from torch.nn.attention import SDPBackend, sdpa_kernel
        from torch.nn.functional import scaled_dot_product_attention
except ImportError:
    print("PyTorch is missing, so lesson 35's attention has no baseline", file=sys.stderr)
    sys.exit(77)


def attention_row(ours: Row, step: str, backend: SDPBackend) -> Row:
    """The faster of the two memory layouts, on data like the lesson's."""
    batch, heads, tokens, size = (int(side) for side in ours["size"].split()[0].split("x"))
    q, k, v = (torch.rand(3, batch, tokens, heads, size, device="cuda") * 2 - 1).half()
    by_token = [tensor.transpose(1, 2) for tensor in (8 * q, k, v)]
    with sdpa_kernel(SDPBackend.MATH):
        last_head = (tensor[-1:, -1:].float() for tensor in by_token)
        expected = scaled_dot_product_attention(*last_head, is_causal=True)

    def row_for(inputs: list[torch.Tensor]) -> Row:
        def attend() -> torch.Tensor:
            return scaled_dot_product_attention(*inputs, is_causal=True)

        with sdpa_kernel(backend):
            error = (attend()[-1:, -1:] - expected).abs().max().item()
            return row_like(ours, step, measure(attend, warm_ups=20, runs=51), error <= 2e-3)

    with stage(f"timing the {step}"):
        rows = [row_for(by_token), row_for([tensor.contiguous() for tensor in by_token])]
    return min(rows, key=lambda row: row["median_ms"])


def generation_rows(ours: Row) -> list[Row]:
    """transformers' generate() on seeded weights, beside the lesson's fastest step."""
    with stage("importing transformers"):
        # It would import these if it found them, which takes seconds, and GPT-2 needs none.
        unused: dict[str, Any] = dict.fromkeys(("torchvision", "scipy", "sklearn", "pandas"))
        sys.modules.update(unused)
        from transformers import GPT2Config, GPT2LMHeadModel

    count = int(ours["size"].split()[-2])
    with stage("making GPT-2"), torch.device("cuda"):
        model = GPT2LMHeadModel(GPT2Config()).half().eval()
        prompt = torch.tensor([[50256]])

    # cuDNN's attention would build a new plan for every length, which is far slower here.
    backends = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]

    def generate(tokens: int) -> torch.Tensor:
        with sdpa_kernel(backends):
            return model.generate(
                prompt,
                attention_mask=torch.ones_like(prompt),
                max_new_tokens=tokens,
                min_new_tokens=tokens,
                do_sample=False,
                pad_token_id=50256,
            )[0]

    texts: list[torch.Tensor] = []
    with stage("warming up"):
        generate(8)
    with stage("timing generate()"):
        samples_ms = measure(lambda: texts.append(generate(count)), warm_ups=0, runs=3)

    # A pass with no cache must rate each chosen token as the best, give or take rounding.
    text = texts[-1]
    with stage("checking its text"), sdpa_kernel(backends):
        logits = model(text[None, :-1]).logits[0, :, :50256].float()
    shortfall = logits.max(1).values - logits.gather(1, text[1:, None])[:, 0]
    verified = len(text) == count + 1 and shortfall.max().item() < 0.05

    rate = 1e3 * count / ours["median_ms"]
    ours = ours | {"experiment": "decode_tokens", "rate": rate, "unit": "tokens/s"}
    return [
        row_like(ours, "transformers generate", samples_ms, verified) | {"baseline": True},
        ours,
    ]


def main() -> int:
    if not torch.cuda.is_available() or torch.cuda.get_device_capability() < (8, 0):
        print("PyTorch's flash backend needs a GPU of sm_80 or later", file=sys.stderr)
        return 77
    with stage("opening the GPU"):
        torch.cuda.synchronize()
    torch.manual_seed(1)
    torch.set_grad_enabled(False)
    path = Path(sys.argv[1])
    results = json.loads(path.read_text())
    rows: list[Row] = results["rows"]
    added: list[Row] = []

    def fastest(experiment: str) -> Row:
        steps = [row for row in rows if row["experiment"] == experiment and not row["baseline"]]
        return min((row for row in steps if row["median_ms"]), key=lambda row: row["median_ms"])

    def insert(place: int, new_rows: list[Row]) -> None:
        rows[place:place] = new_rows
        added.extend(new_rows)
        path.write_text(json.dumps(results, indent=1) + "\n")
        for row in new_rows:
            verdict = "PASS" if row["verified"] else "FAIL"
            print(
                f"{row['experiment']:16} {row['step']:28} {row['median_ms']:9.4f} ms"
                f" {row['rate']:9.1f} {row['unit']}  {verdict}",
                flush=True,
            )

    # A run with --part has only that part's rows.
    experiments = [row["experiment"] for row in rows]
    if "attention" in experiments:
        ours = fastest("attention")
        flash = attention_row(ours, "PyTorch flash backend", SDPBackend.FLASH_ATTENTION)
        insert(experiments.index("attention"), [flash | {"baseline": True}])
        try:
            ours = ours | {"experiment": "attention_cudnn"}
            cudnn = attention_row(ours, "PyTorch cuDNN backend", SDPBackend.CUDNN_ATTENTION)
            insert(len(rows), [cudnn | {"baseline": True}, ours])
        except RuntimeError as error:
            print(f"PyTorch's cuDNN backend is left out: {error}", file=sys.stderr)
    if "decode" in experiments:
        try:
            insert(len(rows), generation_rows(fastest("decode")))
        except ImportError as error:
            print(f"transformers is left out: {error}", file=sys.stderr)
    return 0 if all(row["verified"] for row in added) else 1


if __name__ == "__main__":
    sys.exit(main())
