"""What a trace records, what it leaves out, and when it is written."""

import subprocess
import unittest
from pathlib import Path

from tracing import BIN, ROOT, SOURCE, line_of, trace, trace_run


def steps_of(block):
    return {
        number: {**block["shapes"][shape], **extras, "warp": warp, "column": column, "base": base}
        for number, warp, column, _, shape, base, extras in block["steps"]
    }


def at_line(block, comment):
    return [step for step in steps_of(block).values() if step["place"][1] == line_of(comment)]


def sides_of(data):
    """The block and the step of each side of the one finding."""
    [finding] = data["findings"]
    blocks = {block["serial"]: block for block in data["blocks"]}
    return [
        (blocks[side["block"]], steps_of(blocks[side["block"]])[side["step"]])
        for side in finding["sides"]
    ]


class Recording(unittest.TestCase):
    def test_steps_have_their_sectors_turns_and_lanes(self):
        [block] = trace_run("transpose").data["blocks"]
        column = at_line(block, "conflicts")[1]
        self.assertEqual((column["bank"], column["turn"]), ([1] * 32, list(range(32))))
        self.assertEqual((column["cost"], column["least"]), (32, 1))
        split, store = at_line(block, "scatters")[:2]
        self.assertIn(split["marked"], (0xFF, 0xFFFFFF00))
        self.assertEqual(store["sectors"], [[128 * lane, 0xF] for lane in range(8)])
        self.assertEqual((store["used"], store["fetched"], store["least"]), (32, 256, 1))
        barriers = [step for step in steps_of(block).values() if step["kind"] == "barrier"]
        self.assertEqual([step["column"] for step in barriers], [2] * 32)

    def test_both_blocks_of_a_race_are_kept(self):
        (late, second), (early, first) = sides_of(trace_run("near_blocks").data)
        self.assertEqual((early["index"][0], late["index"][0]), (50, 99))
        self.assertEqual((first["kind"], first["place"][1]), ("write", line_of("early block")))
        self.assertEqual((second["kind"], second["place"][1]), ("write", line_of("late block")))

    def test_a_block_that_was_forgotten_still_has_its_side(self):
        _, (early, first) = sides_of(trace_run("far_blocks").data)
        self.assertEqual((early["index"][0], early["isComplete"]), (50, False))
        self.assertEqual(first["place"][1], line_of("early block"))

    def test_a_long_block_is_thinned_but_keeps_its_fault_and_every_warp(self):
        traced = trace_run("long")
        [(block, step)] = sides_of(traced.data)
        self.assertEqual((step["place"][1], step["marked"]), (line_of("too far"), 1 << 31))
        self.assertGreater(block["stepsTaken"], 8 * 20000)
        self.assertEqual({step["warp"] for step in steps_of(block).values()}, set(range(8)))
        self.assertLess(traced.page.stat().st_size, 1_500_000)

    def test_many_launches_are_counted_and_few_kept(self):
        traced = trace_run("many_launches")
        self.assertEqual(traced.data["launchCount"], 20000)
        self.assertEqual(traced.data["costs"][0]["globalRequests"], 20000)
        self.assertLess(traced.page.stat().st_size, 300_000)

    def test_an_event_is_an_edge_between_streams(self):
        for run, has_edge in ("event", True), ("streams", False):
            deeds = trace_run(run).data["deeds"]
            first, second = (deed for deed in deeds if deed["what"].startswith("kernel"))
            self.assertNotEqual(first["row"], second["row"])
            self.assertEqual(first["number"] in second["after"], has_edge)

    def test_a_program_that_stops_badly_has_its_page(self):
        kinds = {"deadlock": "deadlock", "crash": "out-of-bounds", "stack": "out-of-bounds"}
        for run, kind in kinds.items():
            traced = trace_run(run)
            self.assertEqual(traced.status, 1)
            self.assertEqual(traced.data["findings"][0]["kind"], kind)
            self.assertEqual(len(sides_of(traced.data)), 1)

    def test_lesson_11_fits_in_5_megabytes(self):
        traced = trace(BIN / "11_matrix_multiply", "--quick")
        self.assertEqual(traced.status, 0)
        self.assertLess(traced.page.stat().st_size, 5_000_000)


class Paths(unittest.TestCase):
    def test_the_simulator_refuses_a_bad_path(self):
        Path("folder.html").mkdir(exist_ok=True)
        for page in "missing/run.html", "folder.html", "program.cu":
            traced = trace_run("overrun", page)
            self.assertEqual(traced.status, 2, page)
            self.assertRegex(traced.messages, r"\Acudasim: cannot write the trace to .*\n\Z")

    def test_ladder_refuses_one_before_it_builds(self):
        Path("link.html").unlink(missing_ok=True)
        Path("link.html").symlink_to(SOURCE)
        for options, reason in [
            (["--trace", SOURCE], "needs the name of a page"),
            (["--trace"], "needs the name of a page"),
            (["--trace", "link.html"], "is the source file"),
            (["--trace=missing/run.html"], "cannot write"),
            (["--trace", "run.html", "--gpu"], "does not go with"),
        ]:
            command = [ROOT / "ladder", "run", SOURCE, *options]
            ended = subprocess.run(command, capture_output=True, text=True, check=False)
            self.assertEqual(ended.returncode, 2, options)
            self.assertIn(reason, ended.stderr)


if __name__ == "__main__":
    unittest.main()
