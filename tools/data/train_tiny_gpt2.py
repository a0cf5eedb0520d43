"""Trains the tokenizer and the tiny GPT-2 that lesson 35 ships, in a few minutes on one CPU core.

bible -f gen1:1-rev22:21 | cut -d ' ' -f 2- > kjv.txt    # Debian's bible-kjv
python3 tools/data/train_tiny_gpt2.py kjv.txt data/tiny_gpt2
"""

import argparse
from pathlib import Path

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import GPT2Config, GPT2LMHeadModel

VOCABULARY, CONTEXT, WIDTH, LAYERS, HEADS = 1024, 128, 128, 2, 2
STEPS, BATCH, PEAK_RATE = 2000, 8, 4e-3


def loss_on(model: GPT2LMHeadModel, tokens: torch.Tensor, batch: int) -> torch.Tensor:
    """The cross-entropy of the next token, over `batch` random windows."""
    starts = torch.randint(len(tokens) - CONTEXT, (batch, 1))
    windows = tokens[starts + torch.arange(CONTEXT + 1)]
    logits = model(windows[:, :-1], use_cache=False).logits
    return torch.nn.functional.cross_entropy(logits.flatten(0, 1), windows[:, 1:].flatten())


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains lesson 35's tiny GPT-2.")
    parser.add_argument("text", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    torch.manual_seed(1)

    lines = arguments.text.read_text(encoding="utf-8").splitlines(keepends=True)
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(
        lines, vocab_size=VOCABULARY, special_tokens=["<|endoftext|>"], show_progress=False
    )
    tokenizer.save_model(str(arguments.folder))
    held_out = torch.tensor(tokenizer.encode("".join(lines[::50])).ids)
    del lines[::50]
    training = torch.tensor(tokenizer.encode("".join(lines)).ids)

    config = GPT2Config(
        vocab_size=VOCABULARY,
        n_positions=CONTEXT,
        n_embd=WIDTH,
        n_layer=LAYERS,
        n_head=HEADS,
        bos_token_id=0,
        eos_token_id=0,
        resid_pdrop=0.0,
        embd_pdrop=0.0,
        attn_pdrop=0.0,
        activation_function="gelu_pytorch_tanh",  # GPT-2's "gelu_new" as one operation
    )
    model = GPT2LMHeadModel(config)
    optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.95), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, PEAK_RATE, total_steps=STEPS, pct_start=0.1, cycle_momentum=False
    )
    for step in range(STEPS):
        loss = loss_on(model, training, BATCH)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        if step % 200 == 0:
            print(f"step {step}: loss {loss.item():.3f}", flush=True)

    with torch.no_grad():
        print(f"held-out loss {loss_on(model, held_out, 64).item():.3f}")
    model.half().save_pretrained(arguments.folder)
    (arguments.folder / "generation_config.json").unlink(missing_ok=True)


if __name__ == "__main__":
    main()
