// Holds what the reader has chosen, and shows it.
//
// A link may choose the start: #kernel=NAME&versus=NAME&topic=shared-read. The topics `warps` and
// `streams` put that timeline first. NAME/2 is the second recorded launch of that kernel.

import { byId, control, definitions, offer } from "./dom.js";
import { gapOf, showFindings } from "./findings.js";
import { stepFigure } from "./lanes.js";
import {
  betterLaunch,
  blocksOf,
  isSamePlace,
  launchOf,
  mostTelling,
  run,
  stepOfSide,
  stepsOf,
  stepsOfWarp,
} from "./run.js";
import { showShared } from "./shared.js";
import { showSource } from "./source.js";
import { showStreams } from "./streams.js";
import { showWarps } from "./warps.js";
import {
  comparisonWith,
  fileName,
  leftOutWords,
  raceWords,
  sentenceOf,
  warpName,
} from "./words.js";

/** @type {View} */
const view = {};

// ---- Showing

/** @type {(launch: Launch) => [number, string]} */
const launchOption = ({ serial, number, name, grid, block }) => [
  serial,
  `${number ? `${number}: ` : ""}${name} <<<(${grid}), (${block})>>>`.replace(/(,1)+\)/g, ")"),
];

function showPickers() {
  const { block, step } = view;
  offer("launch", run.launches.map(launchOption), block?.launch);
  offer("versus", [[0, "nothing"], ...run.launches.map(launchOption)], view.versus?.serial ?? 0);
  const blocks = block ? blocksOf(launchOf(block)) : [];
  offer(
    "block",
    blocks.map(({ serial, index }) => [serial, `(${index})`]),
    block?.serial,
  );
  const warps = [...new Set(block?.steps.map(([, warp]) => warp))].sort((a, b) => a - b);
  offer(
    "warp",
    block ? warps.map((warp) => [warp, warpName(block, warp).replace("warp ", "")]) : [],
    step?.warp,
  );

  const steps = step ? stepsOfWarp(step) : [];
  const position = step ? steps.indexOf(step) + 1 : 0;
  byId("position").textContent = `${position} of ${steps.length}`;
  control("back").disabled = position <= 1;
  for (const id of ["forward", "next-line"]) control(id).disabled = position === steps.length;
}

/** A finding's step has its other side beside it, and any other its like in the compared launch. */
function showStep(/** @type {Gap | undefined} */ gap) {
  const { step, finding, versus } = view;
  const sides = finding?.sides ?? [];
  const isSide = step && sides.some((side) => stepOfSide(side) === step);
  const like = !isSide && step?.topic && versus ? mostTelling([versus], step.topic) : undefined;
  const steps = [...new Set(isSide ? sides.map(stepOfSide) : [step, like])];
  const figures = steps.flatMap((shown) => {
    const lanes = sides.flatMap((side) => (stepOfSide(side) === shown ? (side.lane ?? []) : []));
    return shown ? stepFigure(shown, lanes) : [];
  });
  byId("pictures").replaceChildren(...figures);
  byId("comparing").hidden = Boolean(isSide) || !step || run.launches.length < 2;
  byId("step").hidden = !step;

  const [first, second] = isSide && finding?.kind === "race" ? sides.map(stepOfSide) : [];
  const sentence = byId("sentence");
  if (first && second) {
    const lanes = sides.map(({ lane }) => lane);
    sentence.textContent = `${raceWords(first, second, lanes)} ${gap?.words ?? ""}`;
  } else if (step) {
    sentence.textContent = sentenceOf(step) + (like ? comparisonWith(like) : "");
  } else if (view.block) {
    sentence.textContent = "This block touches no memory, and its lanes never part.";
  } else {
    sentence.textContent = run.launchCount === 0 ? "The program launched no kernel." : "";
  }
  sentence.hidden = !sentence.textContent;
}

function show() {
  const gap = gapOf(view.finding);
  showPickers();
  showFindings(view, openFinding);
  showStep(gap);
  showSource(view, gap, goToStep);
  showWarps(view, gap, goToStep);
  showShared(view.step);
  showStreams(view, goToDeed);
  byId("left-out").textContent = leftOutWords(view.block);
}

// ---- Moving

/** @type {(block?: Block, step?: Step, place?: Place, deed?: Deed) => void} */
function goTo(block, step, place = step?.place, deed = undefined) {
  if (block?.launch !== view.block?.launch) {
    const shapes = [block, view.versus && blocksOf(view.versus)[0]].flatMap(
      (one) => one?.shapes ?? [],
    );
    control("only-order").checked = shapes.some(({ agent }) => agent);
  }
  Object.assign(view, { block, step, place, deed });
  if (place) control("file").value = `${place[0]}`;
  show();
}

/** @type {(step?: Step) => void} */
function goToStep(step) {
  if (step) goTo(step.block, step);
}

/** @type {(launch?: Launch, topic?: string, versus?: Launch) => void} */
function goToLaunch(launch, topic, versus) {
  const block = launch && blocksOf(launch)[0];
  const step = block && (mostTelling([launch], topic) ?? stepsOf(block)[0]);
  view.comparesAll = versus !== undefined;
  view.versus = versus ?? (step && betterLaunch(step));
  view.finding = undefined;
  goTo(block, step);
}

/** @type {(deed: Deed) => void} */
function goToDeed(deed) {
  const launch = launchWith(deed.launch);
  if (launch) goToLaunch(launch);
  else goTo(view.block, view.step, deed.place, deed);
}

/** @type {(finding: Finding, side?: Side) => void} */
function openFinding(finding, side = finding.sides[0]) {
  view.finding = finding;
  const step = (side && stepOfSide(side)) ?? finding.sides.map(stepOfSide).find(Boolean);
  const isBetweenTasks = new Set(finding.sides.map(({ deed }) => deed)).size > 1;
  for (const id of ["findings", "streams"]) byId(id).classList.toggle("first", isBetweenTasks);
  goTo(step?.block, step, side?.place ?? finding.place);
}

/** Goes to the step that is most like the present one. @type {(block?: Block, warp?: number) => void} */
function goToLike(block, warp) {
  if (!block) return;
  const now = view.step;
  const steps = stepsOf(block).filter((step) => step.warp === warp);
  const same = steps.find(
    ({ place, pass, kind }) =>
      isSamePlace(place, now?.place) && pass === now?.pass && kind === now.kind,
  );
  const near = steps.find(({ column }) => column >= (now?.column ?? 0)) ?? steps.at(-1);
  goTo(block, same ?? near ?? stepsOf(block)[0]);
}

/** @type {(by: number) => void} */
function stepBy(by) {
  if (!view.step) return;
  const steps = stepsOfWarp(view.step);
  goToStep(steps[steps.indexOf(view.step) + by]);
}

/** @type {(by: number) => void} */
function changeWarp(by) {
  const warp = (view.step?.warp ?? 0) + by;
  if (view.block?.steps.some(([, own]) => own === warp)) goToLike(view.block, warp);
}

function goToNextLine() {
  const now = view.step;
  if (!now) return;
  const later = stepsOfWarp(now).filter(({ number }) => number > now.number);
  goToStep(later.find(({ place }) => !isSamePlace(place, now.place)) ?? later.at(-1));
}

// ---- Starting

/** @type {(serial?: number) => Launch | undefined} */
const launchWith = (serial) => run.launches.find((launch) => launch.serial === serial);

/** @type {(wanted: string | null) => Launch | undefined} */
function launchNamed(wanted) {
  const [name, count = 1] = (wanted ?? "").split("/");
  return run.launches.filter((launch) => launch.name === name)[Number(count) - 1];
}

function listen() {
  /** @type {(id: string, act: (value: number) => void) => void} */
  const onChange = (id, act) =>
    byId(id).addEventListener("change", () => act(Number(control(id).value)));
  onChange("launch", (serial) => goToLaunch(launchWith(serial)));
  onChange("block", (serial) =>
    goToLike(
      run.blocks.find((block) => block.serial === serial),
      view.step?.warp,
    ),
  );
  onChange("warp", (warp) => goToLike(view.block, warp));
  onChange("versus", (serial) => {
    view.versus = launchWith(serial);
    view.comparesAll = true;
    show();
  });
  for (const id of ["file", "scope", "only-order", "cells", "format"]) onChange(id, show);
  byId("back").addEventListener("click", () => stepBy(-1));
  byId("forward").addEventListener("click", () => stepBy(1));
  byId("next-line").addEventListener("click", goToNextLine);

  document.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const isNext = event.key.toLowerCase() === "n" && !(event.target instanceof HTMLSelectElement);
    if (event.ctrlKey || event.metaKey || event.altKey || !(by || isNext)) return;
    event.preventDefault();
    if (by) (event.shiftKey ? changeWarp : stepBy)(by);
    else goToNextLine();
  });
}

function start() {
  const link = new URLSearchParams(location.hash.slice(1));
  const named = launchNamed(link.get("kernel"));
  const finding = run.findings.find(({ isPlanted }) => !isPlanted) ?? run.findings[0];
  const topic = link.get("topic") ?? "";
  if (named) {
    if (topic === "warps" || topic === "streams") byId(topic).classList.add("first");
    goToLaunch(named, topic, launchNamed(link.get("versus")));
  } else if (finding) {
    openFinding(finding);
  } else {
    const step = mostTelling(run.launches);
    goToLaunch(step ? launchOf(step.block) : run.launches[0]);
  }
}

document.title = `Trace of ${run.program}`;
byId("program").textContent = run.program;
document.body.append(definitions());
offer(
  "file",
  run.files.map((_, file) => [file, fileName(file)]),
  0,
);
byId("source").hidden = run.files.length === 0;
listen();
start();
