"""Runs the programs that the trace's tests look at."""

from __future__ import annotations

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ["LADDER_PROGRAMS"])
SOURCE = Path(__file__).with_name("programs.cu")


class Traced(NamedTuple):
    page: Path
    status: int
    messages: str

    @property
    def data(self) -> Any:
        text = self.page.read_text(encoding="utf-8")
        return json.loads(re.findall(r'id="run">(.*)</script>', text)[0])


def trace(*command: str | Path, page: str = "run.html") -> Traced:
    if Path(page).suffix == ".html" and Path(page).is_file():
        Path(page).unlink()
    environment = {**os.environ, "CUDASIM_TRACE": page, "CUDASIM_PROFILE": "1"}
    ended = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    return Traced(Path(page).absolute(), ended.returncode, ended.stderr)


def trace_run(name: str, page: str = "run.html") -> Traced:
    return trace(BIN / "trace_programs", name, page=page)


def line_of(comment: str) -> int:
    lines = SOURCE.read_text(encoding="utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {comment}"))
