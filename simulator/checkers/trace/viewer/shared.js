// The block's shared arrays as grids, found by replaying its writes up to a step.

import { byId, control, html, rectangle, svg } from "./dom.js";
import { launchOf, spansOf, stepsOf } from "./run.js";
import { arrayName, declarationOf, warpName } from "./words.js";

const mostCellsAtFirst = 300;
const mostCellsInTable = 2200;

/** @type {(bits: number) => number} */
function halfValue(bits) {
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  const size = exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14;
  return (bits >> 15 ? -1 : 1) * (exponent < 31 ? size : fraction ? Number.NaN : Infinity);
}

/** @type {(value: number) => string} */
const shortNumber = (value) => `${Number(value.toPrecision(5))}`;

/** @typedef {{size: number, read: (bytes: DataView, at: number) => string}} Format */

/** @type {Record<string, Format>} */
const formats = {
  float: { size: 4, read: (bytes, at) => shortNumber(bytes.getFloat32(at, true)) },
  double: { size: 8, read: (bytes, at) => shortNumber(bytes.getFloat64(at, true)) },
  half: { size: 2, read: (bytes, at) => shortNumber(halfValue(bytes.getUint16(at, true))) },
  i8: { size: 1, read: (bytes, at) => `${bytes.getUint8(at)}` },
  i16: { size: 2, read: (bytes, at) => `${bytes.getInt16(at, true)}` },
  int: { size: 4, read: (bytes, at) => `${bytes.getInt32(at, true)}` },
  i64: { size: 8, read: (bytes, at) => `${bytes.getBigInt64(at, true)}` },
  bits: { size: 4, read: (bytes, at) => bytes.getUint32(at, true).toString(16).padStart(8, "0") },
};

/** @type {(element: string) => Format} */
function formatOf(element) {
  if (/float\d$/.test(element)) return formats.float;
  if (/__half2?$/.test(element)) return formats.half;
  if (/^i32$|int\d$/.test(element)) return formats.int;
  return formats[element] ?? formats.bits;
}

/** One array, as it is after a step. */
class Contents {
  /** @param {Step} now @param {number} number */
  constructor(now, number) {
    this.now = now;
    this.array = launchOf(now.block).arrays[number];
    const { sizes, element } = declarationOf(this.array);
    this.format = formats[control("format").value] ?? formatOf(element);
    this.cells = Math.ceil(this.array.size / this.format.size);
    const rows = sizes.slice(0, -1).reduce((product, size) => product * size, 1);
    const usual = this.cells > 4096 ? 256 : 32;
    this.columns = rows > 1 ? Math.ceil(this.cells / rows) : Math.min(this.cells, usual);

    this.bytes = new DataView(new ArrayBuffer(this.cells * this.format.size));
    /** @type {({step: Step, lane: number} | undefined)[]} */
    this.writers = new Array(this.cells);
    /** @type {Set<number>} */
    this.touched = new Set();
    for (const step of stepsOf(now.block)) {
      if (step.number <= now.number && step.array === number) this.replay(step);
    }
  }

  replay(/** @type {Step} */ step) {
    const writes = step.kind !== "read";
    if (!writes && step !== this.now) return;
    let digit = 0;
    for (const { start, size, lane } of spansOf(step)) {
      const writer = { step, lane };
      for (let byte = start; byte < start + size; ++byte, digit += 2) {
        const cell = Math.floor(byte / this.format.size);
        if (step === this.now) this.touched.add(cell);
        if (writes) this.writers[cell] = writer;
        if (!step.values) continue;
        this.bytes.setUint8(byte, Number.parseInt(step.values.slice(digit, digit + 2), 16));
      }
    }
  }

  isFlying(/** @type {number} */ cell) {
    const step = this.writers[cell]?.step;
    return step?.agent !== undefined && (step.landed ?? Infinity) > this.now.number;
  }

  stateOf(/** @type {number} */ cell) {
    if (this.isFlying(cell)) return "flying";
    if (this.touched.has(cell)) return "touched";
    return this.writers[cell] ? "written" : "unwritten";
  }

  valueAt(/** @type {number} */ cell) {
    const step = this.writers[cell]?.step;
    if (!step) return "·";
    return step.values ? this.format.read(this.bytes, cell * this.format.size) : "?";
  }

  writerOf(/** @type {number} */ cell) {
    const writer = this.writers[cell];
    if (!writer) return "·";
    const { step, lane } = writer;
    return step.warp < step.block.warps ? `t${32 * step.warp + lane}` : "other";
  }

  describe(/** @type {number} */ cell) {
    const name = `Element ${cell} (row ${Math.floor(cell / this.columns)}, column ${cell % this.columns})`;
    const writer = this.writers[cell];
    if (!writer) return `${name} is unwritten.`;
    const { step, lane } = writer;
    const who = `${step.agent ? `a ${step.agent} of ` : ""}${warpName(step.block, step.warp)}`;
    const state = this.isFlying(cell) ? "will be" : "is";
    return `${name} ${state} ${this.valueAt(cell)}, from ${who}, lane ${lane}, at line ${step.place[1]}.`;
  }
}

/** @type {(contents: Contents, point: (cell: number) => void) => Element} */
function mapOf(contents, point) {
  const { cells, columns } = contents;
  const rows = Math.ceil(cells / columns);
  const side = Math.max(2, Math.min(11, Math.floor(640 / columns), Math.floor(400 / rows)));
  /** @type {Record<string, string>} */
  const outlines = { unwritten: "", written: "", flying: "", touched: "" };
  const inset = side > 5 ? 1 : 0;
  for (let cell = 0, length = 1; cell < cells; cell += length) {
    const state = contents.stateOf(cell);
    const continues = () => (cell + length) % columns && contents.stateOf(cell + length) === state;
    for (length = 1; !inset && cell + length < cells && continues(); ) ++length;
    const corner = `M${(cell % columns) * side} ${Math.floor(cell / columns) * side}`;
    const width = length * side - inset;
    outlines[state] += `${corner}h${width}v${side - inset}h${-width}z`;
  }
  const map = svg(
    "svg",
    { width: columns * side, height: rows * side },
    rectangle(0, 0, columns * side, rows * side, "idle"),
    ...["written", "flying", "touched"].map((state) =>
      svg("path", { d: outlines[state], class: state }),
    ),
  );
  map.addEventListener("pointermove", ({ offsetX, offsetY }) =>
    point(Math.min(cells - 1, Math.floor(offsetY / side) * columns + Math.floor(offsetX / side))),
  );
  return map;
}

/** A large array shows the rows from the first that the step touches. */
function tableOf(
  /** @type {Contents} */ contents,
  /** @type {boolean} */ showsWriters,
  /** @type {(cell: number) => void} */ point,
) {
  const { cells } = contents;
  const columns = Math.min(contents.columns, 256);
  const [touched = 0] = contents.touched;
  const first = cells > mostCellsInTable ? touched - (touched % columns) : 0;
  const heads = [...Array(columns).keys()].map((column) => html("th", {}, `+${column}`));
  const table = html("table", {}, html("tr", {}, html("th"), ...heads));
  for (let cell = first; cell < Math.min(cells, first + mostCellsInTable); ++cell) {
    if (cell % columns === 0) table.append(html("tr", {}, html("th", {}, `${cell}`)));
    const text = showsWriters ? contents.writerOf(cell) : contents.valueAt(cell);
    const box = html("td", { class: contents.stateOf(cell) }, text);
    box.addEventListener("pointerenter", () => point(cell));
    table.lastElementChild?.append(box);
  }
  return table;
}

/** @type {(contents: Contents) => HTMLElement} */
function arrayFigure(contents) {
  const readout = html("p", { class: "key" });
  const point = (/** @type {number} */ cell) => readout.replaceChildren(contents.describe(cell));
  const [touched = 0] = contents.touched;
  point(touched);
  const mode = control("cells").value || (contents.cells > mostCellsAtFirst ? "map" : "values");
  const grid =
    mode === "map" ? mapOf(contents, point) : tableOf(contents, mode === "writers", point);
  return html(
    "figure",
    {},
    html("h3", {}, arrayName(contents.array)),
    html("div", {}, grid),
    readout,
  );
}

/** @type {(step?: Step) => void} */
export function showShared(step) {
  const arrays = step ? launchOf(step.block).arrays : [];
  const figures = arrays.flatMap(({ address, rank }, number) =>
    step && address !== undefined && rank === undefined
      ? arrayFigure(new Contents(step, number))
      : [],
  );
  byId("shared").hidden = figures.length === 0;
  if (!step) return;
  const isStale =
    !step.block.isComplete || (step.block.firstWriteDropped ?? Infinity) < step.number;
  const key =
    "Solid: touched by this step. Shaded: written. Hatched: in flight. Blank or a dot: unwritten. " +
    "A question mark is a value that was left out. Point at a cell to see who wrote it. The simulator runs one warp at a time, up to its next wait.";
  byId("arrays").replaceChildren(
    isStale
      ? html(
          "p",
          { class: "wasteful" },
          "Some earlier writes are left out, so cells may be out of date.",
        )
      : "",
    ...figures,
    html("p", { class: "key" }, key),
  );
}
