"""Opens traces in Chromium, and uses them as a reader would."""

import html
import json
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from tracing import BIN, SOURCE, line_of, trace, trace_run

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")

# Runs after the viewer, and leaves the value of its steps in the page.
DRIVER = """<script type="module">
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent);
const text = (selector) => texts(selector)[0];
const press = (key, shiftKey = false) => {
  document.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey }));
  return text("#sentence");
};
const choose = (id, value) => {
  document.getElementById(id).value = value;
  document.getElementById(id).dispatchEvent(new Event("change"));
};
document.body.dataset.answer = JSON.stringify((() => { STEPS })());
</script>"""


def visit(traced, steps):
    """Fails if the console has anything to say."""
    page = Path("driven.html").absolute()
    page.write_bytes(traced.page.read_bytes() + DRIVER.replace("STEPS", steps).encode())
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--enable-logging=stderr"]
    options += ["--disable-background-networking", f"--user-data-dir={page.parent}/profile"]
    command = [BROWSER, *options, "--dump-dom", page.as_uri()]
    ended = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)
    assert ":CONSOLE" not in ended.stderr, ended.stderr
    return json.loads(html.unescape(re.search(r'<body data-answer="([^"]*)"', ended.stdout)[1]))


def profile_of(messages):
    """For each line of --profile's table: its numbers, in the order of the page's."""
    rows = re.findall(r"^ +(\d+) +(\S+) +(\d+) +(\d+) +(\S+)  .*:(\d+)$", messages, re.MULTILINE)
    return {
        line: [requests, sectors] * (requests != "0")
        + [shared, conflicts] * (shared != "0")
        + [lanes]
        for requests, sectors, shared, conflicts, lanes, line in rows
    }


class Viewer(unittest.TestCase):
    def test_lesson_5_opens_on_its_conflict_and_counts_as_the_profile_does(self):
        traced = trace(BIN / "05_shared_memory", "--quick")
        kernels, costs, lines = visit(
            traced,
            """return [texts("figcaption h3"), texts("figcaption strong"),
                       all(".cost[title]").map((cell) => [cell.previousSibling.textContent, cell.title])];""",
        )
        self.assertEqual(kernels, ["transpose_tiled", "transpose_padded"])
        self.assertEqual(costs, ["32 turns", "1 turn"])
        shown = {line: re.findall(r"[\d.]+", title.replace(",", "")) for line, title in lines}
        self.assertGreater(len(shown), 10)
        self.assertEqual(shown, profile_of(traced.messages))

    def test_stepping_moves_through_a_warp_and_its_shared_memory(self):
        sentences, before, after, writer = visit(
            trace_run("transpose"),
            """const sentences = [text("#sentence"), press("ArrowRight"), press("ArrowLeft"),
                                  press("ArrowRight", true), press("ArrowLeft"), press("ArrowLeft")];
               choose("cells", "values");
               const after = texts("#arrays td");
               all("#back")[0].click();
               const before = texts("#arrays td");
               choose("cells", "writers");
               return [sentences, before, after, texts("#arrays td")[5]];""",
        )
        expected = [
            rf"line {line_of('conflicts')}, warp 0 reads `tile` .* bank 0.* 32 turns",
            rf"line {line_of('scatters')}, warp 0 splits.* 8 lanes to the rest of this line",
            rf"line {line_of('conflicts')}, warp 0 reads",
            rf"line {line_of('conflicts')}, warp 1 reads .* bank 1",
            "warp 1 passes a barrier",
            rf"line {line_of('fills')}, warp 1 writes `tile`.* 1 turn",
        ]
        for sentence, pattern in zip(sentences, expected):
            self.assertRegex(sentence, pattern)
        self.assertEqual(before, [str(cell) for cell in range(32)] + ["·"] * 992)
        self.assertEqual(after, [str(cell) for cell in range(64)] + ["·"] * 960)
        self.assertEqual(writer, "t5")

    def test_a_race_opens_with_both_lines_and_the_place_of_its_barrier(self):
        lines, figures, below_gap, sentence = visit(
            trace_run("reverse"),
            """return [texts(".faulty .number"), texts("#pictures code"),
                       all(".missing")[0].nextSibling.firstChild.textContent, text("#sentence")];""",
        )
        self.assertEqual(lines, [str(line_of("first side")), str(line_of("second side"))])
        self.assertEqual([code.split("// ")[1] for code in figures], ["first side", "second side"])
        self.assertEqual(below_gap, lines[1])
        self.assertIn(f"barrier belongs after line {lines[0]} and before line {lines[1]}", sentence)

    def test_a_race_of_streams_shows_the_missing_event(self):
        rings, words = visit(
            trace_run("streams"),
            'return [all("#streams .fault-ring").length, text("#stream-rows")];',
        )
        self.assertEqual(rings, 2)
        self.assertIn("no event orders these", words)

    def test_an_overrun_shows_the_end_of_its_array(self):
        outside, words = visit(
            trace_run("overrun"), 'return [all("#pictures .hatched").length, text("#pictures")];'
        )
        self.assertEqual(outside, 2)
        self.assertIn("the array's end: byte 120", words)

    def test_a_copy_is_in_flight_until_its_wait(self):
        flying = visit(
            trace_run("copy"),
            """return [0, 1, 2, 3].map(() => {
                 const count = all("td.flying").length;
                 press("ArrowRight");
                 return count;
               });""",
        )
        self.assertEqual(flying, [0, 32, 32, 0])

    def test_markup_in_source_and_names_stays_text(self):
        name = "<img src=x onerror=alert(1)><!--"
        source = Path(f"{name}</script>.cu")  # a folder, and a file in it
        source.parent.mkdir(exist_ok=True)
        hostile = next(line for line in SOURCE.read_text().splitlines() if "</script>" in line)
        kernel = "__global__ void fill(int* data) { data[threadIdx.x] = 1; }"
        main = "int main() { int* data; cudaMalloc(&data, 4); fill<<<1, 2>>>(data); }"
        source.write_bytes(f"\ufeff{hostile}\r\n{kernel}\r\n{main}\r\n".encode())
        subprocess.run([BIN / "cudasim", source, "-o", name], check=True)
        title, file, lines, made = visit(
            trace(f"./{name}"),
            """return [document.title, text("#file option"), texts("#lines td:last-child"),
                       all("img, main script").length];""",
        )
        self.assertEqual((title, file, made), (f"Trace of {name}", source.name, 0))
        self.assertEqual(lines, [hostile, kernel, main, ""])

    def test_a_run_without_kernels_says_so(self):
        self.assertIn("no kernel", visit(trace_run("nothing"), 'return press("ArrowRight");'))


if __name__ == "__main__":
    if not BROWSER:
        print("testing the viewer needs the package chromium")
        sys.exit(77)
    unittest.main()
