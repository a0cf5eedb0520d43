// Draws one step: its 32 lanes, joined to the sectors or banks that they touch.

import { caption, html, rectangle, segment, svg } from "./dom.js";
import { arrayOf, everyLane, hasBit, lanesIn, launchOf, sourceLines, wasteOf } from "./run.js";
import {
  arrayName,
  costName,
  counted,
  placeName,
  sidesOfSplit,
  strideOf,
  warpName,
} from "./words.js";

const pitch = 13;
const margin = 44;
const pictureWidth = margin + 32 * pitch + 2;
const lanesBottom = 20;
const memoryTop = 66;

/** @type {(slot: number) => number} */
const leftOf = (slot) => margin + slot * pitch;

/** @type {(lane: number, x: number) => SVGElement} */
const linkFrom = (lane, x) => segment(leftOf(lane + 0.5), lanesBottom, x, memoryTop, "link");

/** @type {(y: number, name: string, styleOf: (slot: number) => string) => SVGElement[]} */
function numberedRow(y, name, styleOf) {
  const boxes = everyLane.flatMap((slot) => [
    rectangle(leftOf(slot), y, pitch, 16, styleOf(slot)),
    caption(
      leftOf(slot + 0.5),
      y + 8,
      styleOf(slot) === "idle" ? "" : slot,
      styleOf(slot) === "alarm" ? "small inverse" : "small",
    ),
  ]);
  return [caption(margin - 5, y + 8, name, "label"), ...boxes];
}

/** @typedef {{parts: SVGElement[], height: number, key: string}} Drawing */

/** Each sector is a column of 32 bytes. @type {(step: Step) => Drawing} */
function drawSectors({ sectors = [], sector = [] }) {
  const byteHeight = 3.5;
  const first = (32 - sectors.length) / 2;
  const parts = [caption(margin - 3, memoryTop + 16 * byteHeight, "sectors", "label")];
  sectors.forEach(([, used], index) => {
    const x = leftOf(first + index) + 1;
    parts.push(rectangle(x, memoryTop, pitch - 2, 32 * byteHeight, "hatched"));
    const bytes = lanesIn(used).map((byte) => `M${x} ${memoryTop + byte * byteHeight}`);
    const outline = `h${pitch - 2}v${byteHeight}h${2 - pitch}z`;
    parts.push(svg("path", { d: bytes.join(outline) + outline, class: "solid" }));
  });
  sector.forEach((index, lane) => {
    if (index !== null) parts.push(linkFrom(lane, leftOf(first + index + 0.5)));
  });
  const key = "Each column is a sector of 32 bytes: solid bytes are used, and hatched ones wasted.";
  return { parts, height: memoryTop + 32 * byteHeight + 4, key };
}

/** Each turn is a row under the banks. @type {(step: Step) => Drawing} */
function drawBanks({ bank = [], turn = [], banksEach = 1, cost = 0, least = 0 }) {
  const rowHeight = cost > 16 ? 9.5 : 15;
  const top = memoryTop + 20;
  const parts = numberedRow(memoryTop, "banks", () => "box");
  for (let row = 0; row < cost; ++row) {
    const y = top + row * rowHeight;
    parts.push(rectangle(margin, y, 32 * pitch, rowHeight, "box"));
    parts.push(caption(margin - 5, y + rowHeight / 2, `turn ${row + 1}`, "label small"));
  }
  const served = new Set();
  bank.forEach((own, lane) => {
    if (own === null) return;
    parts.push(linkFrom(lane, leftOf(own + banksEach / 2)));
    const row = turn[lane] ?? 0;
    if (served.has(32 * row + own)) return;
    served.add(32 * row + own);
    const y = top + row * rowHeight;
    const style = cost > least && row >= least ? "alarm" : "solid";
    parts.push(
      rectangle(leftOf(own) + 0.5, y + 0.3, banksEach * pitch - 1, rowHeight - 0.6, style),
    );
    parts.push(caption(leftOf(own + banksEach / 2), y + rowHeight / 2, lane, "small inverse"));
  });
  const key =
    "A bank serves one word a turn. Each box is a word, with the first lane that wants it.";
  return { parts, height: top + cost * rowHeight + 4, key };
}

/** The end of the array that some lanes have passed. @type {(step: Step) => Drawing} */
function drawOverrun(step) {
  const { base, offsets = [], size = 1, marked } = step;
  const bytes = arrayOf(step)?.size ?? 0;
  const starts = lanesIn(step.lanes).map((lane) => ({ lane, start: base + (offsets[lane] ?? 0) }));
  const strays = starts.filter(({ lane }) => hasBit(marked, lane));
  const isBefore = strays[0].start < 0;
  const edge = isBefore ? 0 : bytes;
  const reach = Math.max(...starts.map(({ start }) => Math.abs(start + size / 2 - edge))) + size;
  /** @type {(byte: number) => number} */
  const xOf = (byte) => leftOf(16 + (16 * Math.max(-reach, Math.min(reach, byte - edge))) / reach);
  const parts = [
    rectangle(xOf(0), memoryTop, xOf(bytes) - xOf(0), 30, "soft"),
    ...starts.flatMap(({ lane, start }) => {
      const width = Math.max(xOf(start + size) - xOf(start) - 1, 2);
      const style = hasBit(marked, lane) ? "hatched" : "solid";
      return [
        linkFrom(lane, xOf(start + size / 2)),
        rectangle(xOf(start), memoryTop + 4, width, 22, style),
      ];
    }),
    segment(leftOf(16), memoryTop - 6, leftOf(16), memoryTop + 38, "wall"),
    caption(leftOf(16), memoryTop + 48, `the array's ${isBefore ? "start" : "end"}: byte ${edge}`),
  ];
  const key = `Hatched accesses are outside. Lane ${strays[0].lane} wants byte ${strays[0].start}.`;
  return { parts, height: memoryTop + 58, key };
}

/** @type {(step: Step) => Drawing} */
function drawSplit(step) {
  const parts = sidesOfSplit(step).flatMap(({ mask, to }, side) => [
    caption(margin, 40 + 44 * side, `These go on to ${to}`, "left"),
    ...numberedRow(49 + 44 * side, "", (lane) => (hasBit(mask, lane) ? "soft" : "idle")),
  ]);
  return { parts, height: 114, key: "Dotted lanes are idle." };
}

/** A bulk access, within its whole array. @type {(step: Step) => Drawing} */
function drawSpans(step) {
  const bytes = arrayOf(step)?.size ?? 1;
  const scale = (32 * pitch) / bytes;
  const parts = [
    caption(margin - 5, memoryTop + 15, "array", "label"),
    rectangle(margin, memoryTop, 32 * pitch, 30, "box"),
    ...(step.spans ?? []).map(([offset, size]) =>
      rectangle(
        margin + (step.base + offset) * scale,
        memoryTop,
        Math.max(size * scale, 0.5),
        30,
        "solid",
      ),
    ),
  ];
  const key = `Solid: what this one instruction touches of the array's ${counted(bytes, "byte")}.`;
  return { parts, height: memoryTop + 34, key };
}

/** @type {(step: Step) => Drawing} */
function drawingOf(step) {
  if (step.kind === "split") return drawSplit(step);
  if (step.marked && step.offsets) return drawOverrun(step);
  if (step.sectors) return drawSectors(step);
  if (step.turn) return drawBanks(step);
  if (step.spans) return drawSpans(step);
  return { parts: [], height: lanesBottom + 4, key: "Dotted lanes take no part." };
}

/** @type {(step: Step) => string} */
function strideWords(step) {
  const stride = strideOf(step);
  if (stride === undefined) return "";
  if (stride === 0) return "All lanes want the same place. ";
  const inWords = step.turn && stride % 4 === 0;
  const distance = counted(Math.abs(inWords ? stride / 4 : stride), inWords ? "word" : "byte");
  return `The lanes are ${distance} apart. `;
}

/** `culprits` are the lanes of a finding. @type {(step: Step, culprits: number[]) => HTMLElement} */
export function stepFigure(step, culprits) {
  const { parts, height, key } = drawingOf(step);
  const lanes = numberedRow(lanesBottom - 16, "lanes", (lane) => {
    if (culprits.includes(lane)) return "alarm";
    return hasBit(step.lanes, lane) ? "soft" : "idle";
  });
  const verdict = culprits.length ? `✖ lane ${culprits.join(" and ")}` : costName(step);
  const isBad = culprits.length > 0 || wasteOf(step) > 0;
  const [file, line] = step.place;
  const array = arrayOf(step)?.name ? ` of ${arrayName(arrayOf(step))}` : "";
  const who = `block (${step.block.index}), ${warpName(step.block, step.warp)}`;
  return html(
    "figure",
    {},
    html(
      "figcaption",
      {},
      html("h3", {}, launchOf(step.block).name),
      html("strong", { class: isBad ? "wasteful" : "" }, verdict),
    ),
    html("p", { class: "key" }, `${step.kind}${array}, by ${who}, at ${placeName(step.place)}`),
    html("code", {}, sourceLines[file][line - 1]?.trim() ?? ""),
    svg(
      "svg",
      { viewBox: `0 0 ${pictureWidth} ${height}`, role: "img", "aria-label": key },
      ...lanes,
      ...parts,
    ),
    html("p", { class: "key" }, html("b", {}, strideWords(step)), key),
  );
}
