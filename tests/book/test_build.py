"""Builds the book into the current folder, and looks for its lessons and follows its links."""

import html
import os
import re
import subprocess
import sys
import unittest
from functools import cache
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parents[2]
SITE = Path("book/site")
LESSONS = [source.stem for source in ROOT.glob("src/*/[0-9][0-9]_*.cu")]


@cache
def text_of(page):
    return page.read_text(encoding="utf-8")


class Book(unittest.TestCase):
    def test_every_link_in_the_site_leads_somewhere(self):
        for page in SITE.rglob("*.html"):
            for target in re.findall(r'<\w+ [^<>]*?\b(?:href|src)="([^":]+)"', text_of(page)):
                if target == "/":  # the base of the page that a server shows for a wrong address
                    continue
                name, _, anchor = unquote(html.unescape(target)).partition("#")
                file = page.parent / name if name else page
                self.assertTrue(file.is_file(), f"{page}: {target}")
                if anchor and file.parent.name != "traces":
                    self.assertTrue(f'id="{anchor}"' in text_of(file), f"{page}: {target}")

    def test_every_lesson_has_its_source_and_can_be_searched(self):
        self.assertTrue(LESSONS)
        for lesson in LESSONS:
            self.assertTrue(list(SITE.glob(f"source/src/*/{lesson}_cu.html")), lesson)
            self.assertTrue(f"lessons/{lesson}.html" in text_of(SITE / "searchindex.js"), lesson)

    def test_a_trace_takes_the_place_of_its_still_picture(self):
        page = text_of(SITE / "lessons/05_shared_memory.html")
        self.assertRegex(page, r'<iframe [^>]*src="../traces/\w+.html#kernel=transpose_tiled')
        self.assertNotRegex(page, r"traces/\w+.svg")

    def test_every_lesson_has_a_bookmark_in_the_pdf(self):
        pdf = Path("book/cuda-ladder.pdf").read_bytes()
        bookmarked = set(re.findall(rb"/Title ?\(Lesson (\d\d):", pdf))
        self.assertEqual(bookmarked, {lesson[:2].encode() for lesson in LESSONS})


if __name__ == "__main__":
    environment = {**os.environ, "LADDER_BUILD_DIR": os.getcwd()}
    if status := subprocess.call([ROOT / "ladder", "book"], env=environment):
        sys.exit(status)
    unittest.main()
