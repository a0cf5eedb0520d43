// Says in plain words what a step does.

import {
  arrayOf,
  isSamePlace,
  isShared,
  lanesIn,
  launchOf,
  run,
  stepNumbered,
  wasteOf,
} from "./run.js";

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : /(ch|s)$/.test(noun) ? "es" : "s"}`;

/** @type {(place: Place) => string} */
export const placeName = ([file, line]) => `${fileName(file)}:${line}`;

/** With its folders only where two are called the same. @type {(file: number) => string} */
export function fileName(file) {
  const names = run.files.map(({ name }) => name.slice(name.lastIndexOf("/") + 1));
  const isUnique = names.indexOf(names[file]) === names.lastIndexOf(names[file]);
  return isUnique ? names[file] : run.files[file].name;
}

/** @type {(block: Block, warp: number) => string} */
export const warpName = (block, warp) => (warp < block.warps ? `warp ${warp}` : "another block");

/** The sizes in an array's brackets, and the type of its elements. */
export function declarationOf(/** @type {MemoryArray} */ array) {
  const sizes = [...array.type.matchAll(/\[(\d+) x /g)].map((match) => Number(match[1]));
  return { sizes, element: array.type.replace(/\[\d+ x |\]/g, "") };
}

/** @type {(array?: MemoryArray) => string} */
export function arrayName(array) {
  if (!array) return "memory";
  const { sizes } = declarationOf(array);
  const shape = sizes.length > 1 ? ` (${sizes.join("\u00a0×\u00a0")})` : "";
  const name = array.name ? `\`${array.name}\`${shape}` : array.description;
  return array.rank === undefined ? name : `${name} of block ${array.rank} of the cluster`;
}

/** @type {(step: Step) => string} */
function mbarrierName(step) {
  const address = step.mbarrier ?? 0;
  for (const { name, address: start = Infinity, size, rank } of launchOf(step.block).arrays) {
    if (rank !== undefined || address < start || address >= start + size) continue;
    if (!name) return `the mbarrier at byte ${address - start}`;
    return `the mbarrier ${name}${size > 8 ? `[${(address - start) / 8}]` : ""}`;
  }
  return "an mbarrier";
}

/** In bytes, if all neighbouring lanes are equally far apart. */
export function strideOf(/** @type {Step} */ step) {
  const offsets = (step.offsets ?? []).flatMap((offset) => offset ?? []);
  const strides = new Set(offsets.slice(1).map((offset, index) => offset - offsets[index]));
  return strides.size === 1 ? [...strides][0] : undefined;
}

/** @type {(step: Step) => string} */
export const costName = (step) =>
  step.cost === undefined ? "" : counted(step.cost, step.turn ? "turn" : "sector");

/** @type {(step: Step) => string} */
function costWords(step) {
  const cost = costName(step);
  if (step.marked) return ` ${counted(lanesIn(step.marked).length, "lane")} would be outside it.`;
  if (!cost) return "";
  if (step.sectors) {
    const bytes = `${step.used} of their ${step.fetched} bytes are used`;
    if (wasteOf(step) <= 0) return ` It takes ${cost}, the fewest possible: ${bytes}.`;
    return ` It takes ${cost} where ${step.least} would do: only ${bytes}.`;
  }
  if (wasteOf(step) === 0) return ` No two lanes want different words of one bank: ${cost}.`;
  const banks = [...new Set(step.bank?.flatMap((bank) => bank ?? []))];
  const cause =
    banks.length === 1 ? `All its words lie in bank ${banks[0]}` : "Its words share banks";
  return ` ${cause}, so it takes ${cost} where ${step.least} would do.`;
}

/** @type {(step: Step) => string} */
function accessWords(step) {
  const verb = step.kind === "update" ? "atomically updates" : `${step.kind}s`;
  const bytes = step.spans?.reduce((sum, [, size]) => sum + size, 0);
  const amount = bytes ? `${counted(bytes, "byte")} of ` : "";
  const start = step.agent ? `starts a ${step.agent} that ` : "";
  const words = `${start}${verb} ${amount}${arrayName(arrayOf(step))}.${costWords(step)}`;
  if (!step.agent || !isShared(step) || arrayOf(step)?.rank !== undefined) return words;
  const wait = stepNumbered(step.block, step.landed);
  if (wait) return `${words} It is in flight until the wait at line ${wait.place[1]}.`;
  return step.landed === undefined ? `${words} No wait of this block covers it.` : words;
}

/** The lanes on each side of a branch, and where they go. */
export function sidesOfSplit(/** @type {Step} */ { lanes, marked, place, jumpsTo, goesOnTo }) {
  const whither = (to = place) =>
    isSamePlace(to, place) ? "the rest of this line" : `line ${to[1]}`;
  return [
    { mask: lanes & ~marked, to: whither(goesOnTo) },
    { mask: marked, to: whither(jumpsTo) },
  ];
}

/** @type {(step: Step) => string} */
function splitWords(step) {
  const sides = sidesOfSplit(step).map(
    ({ mask, to }) => `${counted(lanesIn(mask).length, "lane")} to ${to}`,
  );
  return `splits: it sends ${sides.join(", and ")}. Each part is idle while the other runs.`;
}

/** @type {(step: Step) => string} */
function deedWords(step) {
  const { kind, instruction, phase } = step;
  const hasMbarrier = step.mbarrier !== undefined;
  if (kind === "split") return splitWords(step);
  if (kind === "barrier") return "passes a barrier, once the others have come to it.";
  if (kind === "arrive") return `arrives at ${hasMbarrier ? mbarrierName(step) : "a barrier"}.`;
  if (kind === "wait" && hasMbarrier) {
    const what = phase === undefined ? "" : `phase ${phase} of `;
    return `waits for ${what}${mbarrierName(step)}.`;
  }
  if (kind === "wait") return `waits, with ${instruction}.`;
  if (kind === "commit") return `closes a group, with ${instruction}.`;
  if (kind === "fence") return `orders its accesses, with ${instruction}.`;
  if (kind === "exchange") return `has its lanes meet, in ${instruction}.`;
  if (kind === "product") return `multiplies on the tensor cores, with ${instruction}.`;
  if (kind === "stuck") return "is still waiting here when the launch ends.";
  if (kind === "fault") return "has its part in the finding.";
  return accessWords(step);
}

/** @type {(step: Step) => string} */
export function sentenceOf(step) {
  const ends = step.phase !== undefined && step.kind !== "wait";
  return (
    (step.skipped ? `(${counted(step.skipped, "step")} left out.) ` : "") +
    `At line ${step.place[1]}, ${warpName(step.block, step.warp)} ${deedWords(step)}` +
    (ends ? ` Phase ${step.phase} of ${mbarrierName(step)} needs nothing more.` : "")
  );
}

/** @type {(first: Step, second: Step, lanes: (number | undefined)[]) => string} */
export function raceWords(first, second, lanes) {
  const [one, other] = [first, second].map((step, side) => {
    const { agent, block, warp, kind, place } = step;
    const thread = `${agent ? `a ${agent}` : `lane ${lanes[side]}`} of ${warpName(block, warp)}`;
    const launch = first.block.launch === second.block.launch ? "" : ` of ${launchName(block)}`;
    const where = first.block === second.block ? "" : ` in block (${block.index})${launch}`;
    return `${thread}${where} ${kind === "fault" ? "uses" : `${kind}s`} it at line ${place[1]}`;
  });
  const array = arrayName(arrayOf(first) ?? arrayOf(second));
  return `Nothing orders these two uses of one byte of ${array}: ${one}, and ${other}.`;
}

/** @type {(block: Block) => string} */
function launchName(block) {
  const { number, name } = launchOf(block);
  return number ? `launch ${number}` : name;
}

/** @type {(other: Step) => string} */
export function comparisonWith(other) {
  if (other.cost === undefined) return "";
  const array = arrayOf(other)?.name ? `, with ${arrayName(arrayOf(other))},` : "";
  return ` ${launchOf(other.block).name}${array} takes ${costName(other)} at worst.`;
}

/** @type {(block?: Block) => string} */
export function leftOutWords(block) {
  const parts = [
    `Recorded: ${counted(run.blocks.length, "block")}, from ${run.launches.length} of ` +
      `${counted(run.launchCount, "launch")}, and ${run.deeds.length} of the host's ` +
      `${counted(run.deedCount, "task")} and waits. The costs beside the source count all blocks.`,
  ];
  if (block && !block.isComplete) {
    parts.push("Of this block, only its part in the finding was kept.");
  } else if (block && block.steps.length < block.stepsTaken) {
    parts.push(
      `This block shows ${block.steps.length.toLocaleString("en")} of its ` +
        `${counted(block.stepsTaken, "step")}: the start of each warp, and the first pass over each line.`,
    );
  }
  if (run.findingsLeftOut) parts.push(`Left out: ${counted(run.findingsLeftOut, "finding")}.`);
  return parts.join(" ");
}
