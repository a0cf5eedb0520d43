// The findings, and where the barrier or wait that a race lacks belongs.

import { byId, html } from "./dom.js";
import { isSamePlace, run, stepOfSide, stepsOfWarp } from "./run.js";
import { placeName, warpName } from "./words.js";

/** Whether the step's own warp has been at the other's line since its last barrier. */
function hasPassed(/** @type {Step} */ step, /** @type {Step} */ other) {
  const before = stepsOfWarp(step).filter(({ number }) => number < step.number);
  const since = before.slice(before.map(({ kind }) => kind).lastIndexOf("barrier") + 1);
  return since.some(({ place, kind }) => isSamePlace(place, other.place) && kind === other.kind);
}

/** The simulator's order is only one of many, so the code's own decides which is meant first. */
function inOrderOfCode(/** @type {Step} */ a, /** @type {Step} */ b) {
  const [aPassed, bPassed] = [hasPassed(a, b), hasPassed(b, a)];
  if (aPassed !== bPassed) return bPassed ? [a, b] : [b, a];
  const lead = (aPassed && b.column - a.column) || b.place[1] - a.place[1];
  return lead > 0 ? [a, b] : [b, a];
}

/** @type {(finding?: Finding) => Gap | undefined} */
export function gapOf(finding) {
  const [later, earlier] = finding?.kind === "race" ? finding.sides.map(stepOfSide) : [];
  if (!later || !earlier || later.block !== earlier.block) return undefined;
  if (earlier.agent) {
    const words = `A wait for the ${earlier.agent} of line ${earlier.place[1]} belongs before line ${later.place[1]}.`;
    return { words, before: later };
  }
  // What else such a race may lack, the finding's own words say.
  if (!finding?.text.includes("Put __syncthreads()")) return undefined;

  const [first, second] = inOrderOfCode(earlier, later);
  const [from, to] = [first.place[1], second.place[1]];
  if (isSamePlace(first.place, second.place)) {
    if (first.pass === second.pass) return undefined;
    const words = "If each pass needs the one before, a barrier belongs between the passes.";
    return { words, before: second };
  }
  const next = to > from ? `line ${to}` : `the loop comes back to line ${to}`;
  return {
    words: `A barrier belongs after line ${from} and before ${next}, where every thread reaches it.`,
    before: second,
  };
}

/** @type {(side: Side) => string} */
function sideName(side) {
  const step = stepOfSide(side);
  if (!step) {
    const deed = run.deeds.find(({ number }) => number === side.deed);
    return `${placeName(side.place)}: ${deed?.what ?? "the host's call"}`;
  }
  const who = `block (${step.block.index}), ${warpName(step.block, step.warp)}, lane ${side.lane}`;
  return `${placeName(side.place)}: ${step.kind} by ${who}`;
}

/** @type {(view: View, open: (finding: Finding, side?: Side) => void) => void} */
export function showFindings(view, open) {
  const cards = run.findings.map((finding) => {
    const title = `✖ ${finding.kind || "error"} at ${placeName(finding.place)}`;
    const summary = html("summary", {}, title, finding.isPlanted ? " (planted on purpose)" : "");
    summary.addEventListener("click", (event) => {
      if (finding === view.finding) return;
      event.preventDefault();
      open(finding);
    });
    const buttons = finding.sides.map((side) => {
      const isShown =
        isSamePlace(side.place, view.place) &&
        (side.block === undefined || stepOfSide(side) === view.step);
      const button = html("button", { "aria-pressed": `${isShown}` }, sideName(side));
      button.addEventListener("click", () => open(finding, side));
      return button;
    });
    const card = html(
      "details",
      { class: "finding" },
      summary,
      html("p", {}, finding.text),
      ...buttons,
    );
    card.toggleAttribute("open", finding === view.finding);
    return card;
  });
  byId("findings").replaceChildren(...cards);
  byId("findings").hidden = cards.length === 0;
}
