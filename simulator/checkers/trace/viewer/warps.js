// The timeline of a block's warps.

import { byId, caption, control, rectangle, segment, showTimeline, svg } from "./dom.js";
import { isShared, stepNumbered, stepOfSide, stepsOf, wasteOf } from "./run.js";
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

/** @type {(view: View, gap: Gap | undefined, goTo: (step: Step) => void) => void} */
export function showWarps({ step: now, finding }, gap, goTo) {
  byId("warps").hidden = !now;
  if (!now) return;
  const { block } = now;
  const culprits = (finding?.sides ?? []).map(stepOfSide).filter((step) => step?.block === block);
  const showsAll = !control("only-order").checked;
  const chosen = stepsOf(block).filter(
    (step) => showsAll || concernsOrder(step) || step === now || culprits.includes(step),
  );
  const columns = [...new Set(chosen.map((step) => step.column))].sort((a, b) => a - b);
  const rankOf = new Map(columns.map((column, rank) => [column, rank]));
  /** @type {(step: Step) => [number, number]} */
  const cornerOf = (step) => [
    4 + (rankOf.get(step.column) ?? 0) * columnWidth,
    step.warp * warpHeight + 2,
  ];

  const [focus] = cornerOf(now);
  const reach = Math.max(150, mostStepsDrawn / block.warps / 2) * columnWidth;
  const rows = Math.max(block.warps, ...new Set(chosen.map((step) => step.warp + 1)));
  const drawing = svg("svg", {
    width: columns.length * columnWidth + 8,
    height: rows * warpHeight,
  });
  const used = new Set();
  for (const step of chosen) {
    const [x, y] = cornerOf(step);
    if (Math.abs(x - focus) > reach) continue;
    const letter = letterOf(step);
    used.add(letter);
    const style = step.agent ? "soft" : wasteOf(step) > 0 ? "extra" : "box";
    const mark = svg("g", { class: "target" }, rectangle(x, y, columnWidth - 1, 15, style));
    const middle = x + (columnWidth - 1) / 2;
    mark.append(
      letter === "|"
        ? segment(middle, y - 2, middle, y + warpHeight - 2, "wall")
        : caption(middle, y + 8, letter),
    );
    mark.addEventListener("click", () => goTo(step));
    mark.addEventListener("pointerenter", () => mark.append(svg("title", {}, sentenceOf(step))), {
      once: true,
    });
    drawing.append(mark);

    const wait = step.landed === undefined ? undefined : stepNumbered(block, step.landed);
    const end = wait ? cornerOf(wait)[0] + columnWidth / 2 : 0;
    if (end > x)
      drawing.append(svg("path", { d: `M${middle} ${y + 15}v3H${end}v-3`, class: "flight" }));
    if (step.skipped) drawing.append(segment(x - 0.5, y - 1, x - 0.5, y + 17, "link"));
  }
  for (const step of [...culprits, now]) {
    const [x, y] = cornerOf(step ?? now);
    drawing.append(
      rectangle(x - 1, y - 1, columnWidth + 1, 17, step === now ? "ring" : "fault-ring"),
    );
  }
  if (gap?.before.block === block) {
    const [x] = cornerOf(gap.before);
    drawing.append(segment(x - 1, 0, x - 1, rows * warpHeight, "gap"));
  }

  const names = [...Array(rows).keys()].map((warp) => warpName(block, warp));
  showTimeline("warp-rows", names, warpHeight, drawing, focus);
  const key = Object.keys(meanings).filter((letter) => used.has(letter));
  byId("warp-key").textContent =
    `Order, not time. ${key.map((letter) => `${letter}\u00a0${meanings[letter]}`).join(" · ")}.` +
    (chosen.some((step) => step.landed)
      ? " A line runs under a copy or a wgmma until the first wait that covers it."
      : "") +
    (gap ? " The dashed line is where the order is missing." : "");
}
