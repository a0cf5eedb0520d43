"""Times a Triton kernel, and puts it beside a lesson's own in the results that the lesson wrote."""

import json
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

Row = dict[str, Any]


def measure(work: Callable[[], object], warm_ups: int, runs: int) -> list[float]:
    """Milliseconds of each run, in rising order."""
    for _ in range(warm_ups):
        work()
    events = [torch.cuda.Event(enable_timing=True) for _ in range(runs + 1)]
    events[0].record()
    for event in events[1:]:
        work()
        event.record()
    torch.cuda.synchronize()
    return sorted(events[i].elapsed_time(events[i + 1]) for i in range(runs))


def row_like(ours: Row, step: str, samples_ms: list[float], verified: bool) -> Row:
    """A row for the same work as one of the lesson's."""
    median, quarter = statistics.median(samples_ms), (len(samples_ms) - 1) // 4
    return ours | {
        "step": step,
        "verified": verified,
        "median_ms": median,
        "spread_ms": samples_ms[-1 - quarter] - samples_ms[quarter],
        "rate": ours["rate"] * ours["median_ms"] / median,
    }


def add_triton(
    path: Path, experiment: str, prove: Callable[[str], tuple[Callable[[], object], bool]]
) -> int:
    """Adds EXPERIMENT_triton: the experiment's baseline, its fastest step, and Triton's kernel.

    `prove` takes the experiment's size, and returns the work to time and whether it is right.
    The result is the script's exit status.
    """
    results = json.loads(path.read_text())
    timed = [row for row in results["rows"] if row["experiment"] == experiment and row["median_ms"]]
    steps = [row for row in timed if not row["baseline"]]
    if not steps or not torch.cuda.is_available():
        print(f"Triton is left out: it needs {experiment} timed, and a GPU", file=sys.stderr)
        return 77
    ours = min(steps, key=lambda row: row["median_ms"])

    torch.manual_seed(1)
    work, verified = prove(ours["size"])
    theirs = row_like(ours, "Triton", measure(work, warm_ups=51, runs=51), verified)
    name = f"{experiment}_triton"
    added = [row for row in timed if row["baseline"]] + [ours, theirs]
    results["rows"] = [row for row in results["rows"] if row["experiment"] != name]
    results["rows"] += [row | {"experiment": name} for row in added]
    path.write_text(json.dumps(results, indent=1) + "\n")
    for row in added:
        print(
            f"{name}  {row['step']:28} {row['median_ms']:9.4f} ms {row['rate']:9.1f} {row['unit']}"
            f"  {'PASS' if row['verified'] else 'FAIL'}"
        )
    return 0 if verified else 1
