"""Compares lesson 35 with Hugging Face transformers.

    compare_gpt2.py LESSON --model DIR   a real model: token ids, greedy tokens and logits
    compare_gpt2.py LESSON               a seeded GPT-2 124M that transformers writes: logits

For a real model on the simulator, add --plain and set CUDASIM_MEMORY_MB=1024.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

import torch
from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel

TINY_MODEL = Path(__file__).resolve().parents[2] / "data" / "tiny_gpt2"
SHORT_PROMPTS = ["Café naïve, it's", "I ❤ 🚀", "a   b \n\n  12"]
# Several tiles of FlashAttention, and a part of one.
LONG_PROMPT = " ".join(f"verse {number * number}," for number in range(45))


def write_seeded_model(folder: Path) -> None:
    torch.manual_seed(1)
    model = GPT2LMHeadModel(GPT2Config(initializer_range=0.04))
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.dim() == 1:  # gains start as ones and biases as zeros, which hides slips
                parameter += 0.1 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    for name in ("vocab.json", "merges.txt"):
        shutil.copy(TINY_MODEL / name, folder)


def run_lesson(command: list[str], scratch: Path) -> tuple[list[int], list[int], torch.Tensor]:
    """The prompt's tokens, and the new tokens and their logits from the last step that ran."""
    path = scratch / "logits.f32"
    result = subprocess.run([*command, "--logits", str(path)], stdout=subprocess.PIPE, check=False)
    output = result.stdout.decode(errors="replace")
    print(output, flush=True)
    if result.returncode != 0:
        raise SystemExit(result.returncode)

    def listed(label: str) -> list[int]:
        line = next(line for line in output.splitlines() if line.startswith(label))
        return [int(word) for word in line.removeprefix(label).split()]

    new = listed("new tokens:")
    logits = torch.frombuffer(bytearray(path.read_bytes()), dtype=torch.float32)
    return listed("prompt tokens:"), new, logits.reshape(len(new), -1)


def main() -> None:
    parser = argparse.ArgumentParser(description="Compares lesson 35 with transformers.")
    parser.add_argument("lesson", help="the built lesson")
    parser.add_argument("--model", type=Path, help="a GPT-2 folder (default: a seeded one)")
    parser.add_argument("--tokens", type=int, default=3, help="new tokens for each prompt")
    parser.add_argument("--plain", action="store_true", help="use only the plain kernels")
    arguments = parser.parse_args()
    torch.set_grad_enabled(False)

    outcomes: list[bool] = []

    def report(claim: str, holds: bool) -> None:
        print(f"{claim}  {'PASS' if holds else 'FAIL'}", flush=True)
        outcomes.append(holds)

    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.model or Path(scratch)
        if not arguments.model:
            write_seeded_model(folder)
        model = GPT2LMHeadModel.from_pretrained(folder).float().eval()
        for text in SHORT_PROMPTS if arguments.model else [LONG_PROMPT]:
            command = [arguments.lesson, "--model", str(folder), "--prompt", text]
            command += ["--tokens", str(arguments.tokens), *["--plain"] * arguments.plain]
            prompt, new, logits = run_lesson(command, Path(scratch))
            expected = model(torch.tensor([prompt + new[:-1]])).logits[0, -len(new) :]
            error, largest = (logits - expected).abs().max().item(), expected.abs().max().item()
            report(
                f"logits up to {largest:.1f} are within {error:.4f} of transformers'",
                error <= 0.01 + 0.004 * largest,
            )
            # An untrained model's best tokens are too close for their order to mean anything.
            if arguments.model:
                ids = AutoTokenizer.from_pretrained(folder)(text)["input_ids"]
                report("the token ids are transformers'", prompt == ids)
                report("the greedy tokens are transformers'", new == expected.argmax(1).tolist())
    raise SystemExit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
