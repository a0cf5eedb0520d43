// The timeline of a block's warps.

import {
  byId,
  caption,
  control,
  headTimeline,
  rectangle,
  segment,
  showTimeline,
  svg,
} from "./dom.js";
import { blocksOf, isShared, launchOf, stepNumbered, stepOfSide, stepsOf, wasteOf } from "./run.js";
import { sentenceOf, warpName } from "./words.js";

const columnWidth = 14;
const warpHeight = 22;
const mostStepsDrawn = 3000;

/** @type {Record<string, string>} */
const meanings = {
  R: "global read",
  W: "global write",
  r: "shared read",
  w: "shared write",
  A: "atomic",
  Y: "branch",
  "|": "barrier",
  C: "copy starts",
  M: "matrix product",
  "]": "group committed",
  "+": "arrival",
  "●": "arrival that ends an mbarrier's phase",
  "▷": "wait ends",
  f: "fence",
  x: "lanes meet",
  "?": "stuck",
  "!": "fault",
};

/** @type {Record<string, string>} */
const letters = {
  update: "A",
  split: "Y",
  barrier: "|",
  commit: "]",
  wait: "▷",
  fence: "f",
  exchange: "x",
  product: "M",
  stuck: "?",
  fault: "!",
};

/** @type {(step: Step) => string} */
function letterOf(step) {
  if (step.agent) return step.agent === "wgmma" ? "M" : "C";
  if (step.kind === "arrive") return step.phase === undefined ? "+" : "●";
  return letters[step.kind] ?? (isShared(step) ? step.kind[0] : step.kind[0].toUpperCase());
}

/** A copy is a read and a write, and the one in shared memory stands for both. */
const concernsOrder = (/** @type {Step} */ step) =>
  step.agent ? isShared(step) : !["read", "write", "update", "split"].includes(step.kind);

/** Of a warp's copies or products in a row, the first stands for all. */
function outlineOf(/** @type {Block} */ block) {
  /** @type {Step[]} */
  const latest = [];
  return stepsOf(block)
    .filter(concernsOrder)
    .filter((step) => {
      const before = latest[step.warp];
      latest[step.warp] = step;
      const isRepeat =
        before && letterOf(before) === letterOf(step) && before.landed === step.landed;
      return !isRepeat || !"CM".includes(letterOf(step));
    });
}

/** @type {(step: Step, x: number, y: number, goTo: (step: Step) => void) => SVGElement} */
function markOf(step, x, y, goTo) {
  const letter = letterOf(step);
  const middle = x + (columnWidth - 1) / 2;
  const style = step.agent ? "soft" : wasteOf(step) > 0 ? "extra" : "box";
  const mark = svg(
    "g",
    { class: "target" },
    rectangle(x, y, columnWidth - 1, 15, style),
    letter === "|"
      ? segment(middle, y - 2, middle, y + warpHeight - 2, "wall")
      : caption(middle, y + 8, letter),
  );
  mark.addEventListener("click", () => goTo(step));
  const explain = () => mark.append(svg("title", {}, sentenceOf(step)));
  mark.addEventListener("pointerenter", explain, { once: true });
  return mark;
}

/**
 * Draws the steps around the first of `ringed`, and returns all that it chose from.
 * @type {(id: string, block: Block, ringed: Step[], gap: Gap | undefined, goTo: (step: Step) => void) => Step[]}
 */
function drawWarps(id, block, ringed, gap, goTo) {
  const usual = control("only-order").checked ? outlineOf(block) : stepsOf(block);
  const chosen = [...new Set([...usual, ...ringed])];
  const columns = [...new Set(chosen.map((step) => step.column))].sort((a, b) => a - b);
  const rankOf = new Map(columns.map((column, rank) => [column, rank]));
  const xOf = (/** @type {Step} */ step) => 4 + (rankOf.get(step.column) ?? 0) * columnWidth;
  const yOf = (/** @type {Step} */ step) => step.warp * warpHeight + 2;

  const focus = ringed[0] ? xOf(ringed[0]) : 0;
  const reach = Math.max(150, mostStepsDrawn / block.warps / 2) * columnWidth;
  const rows = Math.max(block.warps, ...new Set(chosen.map((step) => step.warp + 1)));
  const drawing = svg("svg", {
    width: columns.length * columnWidth + 8,
    height: rows * warpHeight,
  });
  for (const step of chosen) {
    const [x, y] = [xOf(step), yOf(step)];
    if (Math.abs(x - focus) > reach) continue;
    drawing.append(markOf(step, x, y, goTo));
    if (step.skipped) drawing.append(segment(x - 0.5, y - 2, x - 0.5, y + 19, "link"));
    const wait = step.landed === undefined ? undefined : stepNumbered(block, step.landed);
    if (!wait || xOf(wait) <= x) continue;
    const d = `M${x + columnWidth / 2} ${y + 15}v3H${xOf(wait) + columnWidth / 2}v-3`;
    drawing.append(svg("path", { d, class: "flight" }));
  }
  ringed.forEach((step, index) => {
    const style = index === 0 ? "ring" : "fault-ring";
    drawing.append(rectangle(xOf(step) - 1, yOf(step) - 1, columnWidth + 1, 17, style));
  });
  if (gap?.before.block === block) {
    drawing.append(segment(xOf(gap.before) - 1, 0, xOf(gap.before) - 1, rows * warpHeight, "gap"));
  }
  const names = [...Array(rows).keys()].map((warp) => warpName(block, warp));
  showTimeline(id, names, warpHeight, drawing, focus);
  return chosen;
}

/** @type {(view: View, gap: Gap | undefined, goTo: (step: Step) => void) => void} */
export function showWarps({ step: now, finding, versus, comparesAll }, gap, goTo) {
  byId("warps").hidden = !now;
  if (!now) return;
  const culprits = (finding?.sides ?? []).flatMap((side) => stepOfSide(side) ?? []);
  const ringed = [now, ...culprits.filter(({ block }) => block === now.block)];
  const other = comparesAll ? versus : undefined;
  byId("warps-title").textContent = `The warps of ${launchOf(now.block).name}`;
  headTimeline("other-warps", other?.name);
  const steps = [
    ...drawWarps("warp-rows", now.block, ringed, gap, goTo),
    ...(other ? drawWarps("other-warps", blocksOf(other)[0], [], undefined, goTo) : []),
  ];

  const used = new Set(steps.map(letterOf));
  const key = Object.entries(meanings).filter(([letter]) => used.has(letter));
  const notes = [
    `Order, not time. ${key.map((entry) => entry.join("\u00a0")).join(" · ")}.`,
    steps.some(({ landed }) => landed) && "A line runs under what is in flight, up to its wait.",
    steps.some(({ skipped }) => skipped) && "A thin upright line stands for steps left out.",
    gap && "The dashed line is where the order is missing.",
  ];
  byId("warp-key").textContent = notes.filter(Boolean).join(" ");
}
