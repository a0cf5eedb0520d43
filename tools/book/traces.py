"""The traces that pages ask for: each is made by running its lesson on the simulator."""

from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from . import BookError, markdown, project

FOLDER = Path("docs/traces")
MARKER = re.compile(r"<!--\s*trace:(?P<request>.*?)-->", re.DOTALL)
IMAGE = re.compile(r"\s*(?P<whole>!\[(?P<label>[^\]]*)\]\((?P<target>[^)\s]+)\))")


class Trace(NamedTuple):
    lesson: str
    topic: str
    before: str
    after: str
    options: tuple[str, ...]
    label: str
    still: Path
    start: int  # of the image, in the page's text
    end: int

    @property
    def anchor(self) -> str:
        topic = "warps" if self.topic == "rounds" else self.topic  # one timeline shows both
        return urlencode({"kernel": self.before, "versus": self.after, "topic": topic})


def asked_for(page: Path) -> Iterator[Trace]:
    text = project.read(page)
    for marker in MARKER.finditer(markdown.without_code(text)):
        where = f"{page}:{markdown.line_number(text, marker.start())}"
        words, image = marker["request"].split(), IMAGE.match(text, marker.end())
        if len(words) < 4:
            raise BookError(f"{where}: a trace needs a lesson, a topic and two kernels")
        number, topic, before, after, *options = words
        sources = sorted(Path("src").glob(f"*/{number}_*.cu"))
        if not sources:
            raise BookError(f"{where}: there is no lesson {number}")
        still = Path(os.path.normpath(page.parent / image["target"])) if image else Path()
        if not image or still.parent != FOLDER:
            raise BookError(f"{where}: an image in {FOLDER}/ must follow this trace comment")
        lesson, run_with = sources[0].stem, tuple(options or ["--quick"])
        yield Trace(
            lesson, topic, before, after, run_with, image["label"], still, *image.span("whole")
        )


def all_asked_for() -> list[Trace]:
    return [trace for page in project.markdown_files() for trace in asked_for(page)]


@cache
def recorded(lesson: str, options: tuple[str, ...]) -> str:
    """The page that the lesson writes. LADDER_PROGRAMS is where it was built."""
    program = Path(os.environ["LADDER_PROGRAMS"]) / lesson
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "trace.html"
        environment = {**os.environ, "CUDASIM_TRACE": str(page)}
        ended = subprocess.run(
            [program, *options], env=environment, capture_output=True, text=True, check=False
        )
        if ended.returncode != 0:
            raise BookError(f"{lesson} failed:\n{ended.stdout}{ended.stderr}")
        return project.read(page)


def data_in(page: str) -> Any:
    return json.loads(re.findall(r'id="run">(.*)</script>', page)[0])
