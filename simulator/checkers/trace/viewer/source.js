// The source, with each line's cost beside it.

import { byId, control, html } from "./dom.js";
import { isSamePlace, launchOf, run, sourceLines, stepsOf } from "./run.js";
import { counted } from "./words.js";

const linesAround = 1500;

/** One decimal, with a tie going to the even digit, as in --profile's table. */
const oneDecimal = (/** @type {number} */ value) =>
  ((value * 4) % 4 === 1 ? value - 0.01 : value).toFixed(1);

/** @type {(words: string, isWasteful: boolean) => HTMLElement} */
const costLine = (words, isWasteful) => html("div", { class: isWasteful ? "wasteful" : "" }, words);

/** @type {(cost?: LineCost) => HTMLElement} */
function costCell(cost) {
  if (!cost) return html("td", { class: "cost" });
  const { globalRequests, sharedRequests } = cost;
  const lanes = oneDecimal(cost.lanes / (globalRequests + sharedRequests));
  const brief = [];
  const full = [];
  if (globalRequests) {
    const sectors = oneDecimal(cost.sectors / globalRequests);
    brief.push(costLine(`${sectors} sectors`, cost.isScattered));
    full.push(`${counted(globalRequests, "global request")}, ${sectors} sectors each`);
  }
  if (sharedRequests) {
    brief.push(costLine(counted(cost.conflicts, "conflict"), cost.isInConflict));
    full.push(
      `${counted(sharedRequests, "shared request")}, ${counted(cost.conflicts, "bank conflict")}`,
    );
  }
  const title = [...full, `${lanes} active lanes`].join("; ");
  return html("td", { class: "cost", title }, ...brief);
}

/** @type {(view: View, gap: Gap | undefined, goTo: (step: Step) => void) => void} */
export function showSource(view, gap, goTo) {
  const file = Number(control("file").value);
  const { block, finding } = view;
  const ofLaunch = block && control("scope").value === "launch";
  const costs = new Map(
    (ofLaunch ? launchOf(block).costs : run.costs).map((cost) => [`${cost.place}`, cost]),
  );
  const faulty = finding ? [finding.place, ...finding.sides.map((side) => side.place)] : [];

  // A line leads to its first step in the present warp, or else in any.
  const steps = block ? stepsOf(block) : [];
  const bestLast = [...steps.filter(({ warp }) => warp === view.step?.warp), ...steps].reverse();
  const stepAt = new Map(bestLast.map((step) => [`${step.place}`, step]));

  const middle = view.place?.[0] === file ? view.place[1] : 1;
  const first = Math.max(0, middle - linesAround);
  const rows = (sourceLines[file] ?? [])
    .slice(first, middle + linesAround)
    .flatMap((text, index) => {
      /** @type {Place} */
      const place = [file, first + index + 1];
      const number = html("td", { class: "number" }, `${place[1]}`);
      const row = html("tr", {}, number, costCell(costs.get(`${place}`)), html("td", {}, text));
      const step = stepAt.get(`${place}`);
      if (step)
        row.addEventListener("click", () => getSelection()?.isCollapsed !== false && goTo(step));
      row.classList.toggle("reached", step !== undefined);
      row.classList.toggle("current", isSamePlace(view.place, place));
      row.classList.toggle(
        "faulty",
        faulty.some((other) => isSamePlace(other, place)),
      );
      if (!gap || !isSamePlace(gap.before.place, place)) return [row];
      return [html("tr", { class: "missing" }, html("td", { colspan: 3 }, gap.words)), row];
    });

  const pane = byId("lines");
  const isMissing = run.files[file]?.text === undefined;
  pane.replaceChildren(
    isMissing ? "This file could not be read, or is too large." : html("table", {}, ...rows),
  );
  const current = pane.querySelector(".current");
  if (!(current instanceof HTMLElement)) return;
  const y = current.offsetTop - pane.scrollTop;
  if (y < 60 || y > pane.clientHeight - 100) pane.scrollTop += y - pane.clientHeight / 2;
}
