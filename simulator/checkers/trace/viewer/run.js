// The run's data, and the ways through it.

import { byId } from "./dom.js";

/** @type {Run} */
export const run = JSON.parse(byId("run").textContent ?? "");

export const sourceLines = run.files.map((file) =>
  (file.text ?? "").replace(/^\uFEFF/, "").split(/\r\n|\r|\n/),
);

export const everyLane = [...Array(32).keys()];

/** @type {(mask: number, bit: number) => boolean} */
export const hasBit = (mask, bit) => ((mask >>> bit) & 1) === 1;

/** @type {(mask: number) => number[]} */
export const lanesIn = (mask) => everyLane.filter((lane) => hasBit(mask, lane));

/** @type {(a?: Place, b?: Place) => boolean} */
export const isSamePlace = (a, b) => a !== undefined && a[0] === b?.[0] && a[1] === b[1];

/** @type {(block: Block) => Launch} */
export const launchOf = (block) =>
  /** @type {Launch} */ (run.launches.find((launch) => launch.serial === block.launch));

/** @type {(launch: Launch) => Block[]} */
export const blocksOf = (launch) =>
  run.blocks.filter((block) => block.launch === launch.serial).sort((a, b) => a.serial - b.serial);

/** @type {(step: Step) => MemoryArray | undefined} */
export const arrayOf = (step) => launchOf(step.block).arrays[step.array ?? -1];

/** @type {(step: Step) => boolean} */
export const isShared = (step) => arrayOf(step)?.address !== undefined;

/** @type {Map<Block, Step[]>} */
const unpacked = new Map();

/** In the order in which the simulator ran them. @type {(block: Block) => Step[]} */
export function stepsOf(block) {
  const steps =
    unpacked.get(block) ??
    block.steps.map(([number, warp, column, pass, shape, base, extras]) => {
      return { ...block.shapes[shape], ...extras, block, number, warp, column, pass, base };
    });
  unpacked.set(block, steps);
  return steps;
}

/** @type {(step: Step) => Step[]} */
export const stepsOfWarp = (step) => stepsOf(step.block).filter(({ warp }) => warp === step.warp);

/** @type {(block?: Block, number?: number) => Step | undefined} */
export const stepNumbered = (block, number) =>
  block && stepsOf(block).find((step) => step.number === number);

/** @type {(side: Side) => Step | undefined} */
export const stepOfSide = (side) =>
  stepNumbered(
    run.blocks.find((block) => block.serial === side.block),
    side.step,
  );

/** The bytes of its array that a step touches, each with its lane. */
export function spansOf(/** @type {Step} */ step) {
  const { base, offsets, spans = [], size = 0 } = step;
  const lanes = lanesIn(step.lanes & ~step.marked);
  if (!offsets)
    return spans.map(([offset, size]) => ({ start: base + offset, size, lane: lanes[0] }));
  return lanes.map((lane) => ({ start: base + (offsets[lane] ?? 0), size, lane }));
}

/** The most wasteful step of some launches, on one topic or on any. The earliest wins a tie. */
export function mostTelling(/** @type {Launch[]} */ launches, topic = "") {
  const candidates = launches.flatMap((launch) => {
    const [block] = blocksOf(launch);
    return Object.entries(block.telling)
      .filter(([own]) => !topic || own === topic)
      .map(([, { step, waste }]) => ({ block, step, waste }));
  });
  const [best] = candidates.sort((a, b) => b.waste - a.waste);
  return best && stepNumbered(best.block, best.step);
}

/** @type {(step: Step) => number} */
export const wasteOf = (step) => (step.cost ?? 0) - (step.least ?? 0);

/** The next kernel that makes the same kind of access with less waste, if there is one. */
export function betterLaunch(/** @type {Step} */ step) {
  const own = launchOf(step.block);
  return run.launches.find((launch) => {
    const other = mostTelling([launch], step.topic ?? "none");
    const isLater = launch.serial > own.serial && launch.signature !== own.signature;
    const isAsFull = other && lanesIn(other.lanes).length >= lanesIn(step.lanes).length;
    return isLater && isAsFull && wasteOf(other) < wasteOf(step);
  });
}
