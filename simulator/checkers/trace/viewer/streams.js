// The timeline of the host and its streams.

import { byId, caption, headTimeline, rectangle, segment, showTimeline, svg } from "./dom.js";
import { run } from "./run.js";
import { placeName } from "./words.js";

const deedWidth = 96;
const deedPitch = deedWidth + 18;
const deedHeight = 30;
const streamHeight = 46;
const columnsBefore = 4;
const columnsAfter = 12;
const mostDeeds = 150;

/** Keeps the end, and `start` letters of the start. @type {(name: string, start: number) => string} */
const shortened = (name, start) =>
  name.length > 18 ? `${name.slice(0, start)}…${name.slice(start - 17)}` : name;

/** @type {(deed: Deed) => string} */
const deedName = ({ what }) => shortened(what.replace(/^the |^kernel |`/g, ""), 7);

/** The work near `focus`. Streams that have none of it get no row. */
function deedsNear(/** @type {Deed} */ focus) {
  const isNear = (/** @type {Deed} */ { column }) =>
    column >= focus.column - columnsBefore && column <= focus.column + columnsAfter;
  const index = run.deeds.indexOf(focus);
  return run.deeds.slice(Math.max(0, index - mostDeeds), index + mostDeeds).filter(isNear);
}

/** @type {(id: string, focus: Deed, rivals: Deed[], goTo: (deed: Deed) => void) => void} */
function drawStreams(id, focus, rivals, goTo) {
  const deeds = [...new Set([...deedsNear(focus), ...rivals])];
  const rows = [...new Set(["host", ...deeds.map((deed) => deed.row)])];
  const columns = [...new Set(deeds.map((deed) => deed.column))].sort((a, b) => a - b);
  const xOf = (/** @type {Deed} */ deed) => 8 + columns.indexOf(deed.column) * deedPitch;
  const yOf = (/** @type {Deed} */ deed) => (rows.indexOf(deed.row) + 0.5) * streamHeight;

  const drawing = svg("svg", {
    width: columns.length * deedPitch + 120,
    height: rows.length * streamHeight,
  });
  for (const to of deeds) {
    for (const from of deeds.filter(({ number }) => to.after.includes(number))) {
      const [x1, y1, x2, y2] = [xOf(from) + deedWidth, yOf(from), xOf(to), yOf(to)];
      const d = `M${x1} ${y1}C${x1 + 14} ${y1} ${x2 - 20} ${y2} ${x2} ${y2}`;
      drawing.append(svg("path", { d, class: "edge" }));
    }
  }
  const middle = deedWidth / 2;
  const [first, second] = rivals;
  if (second)
    drawing.append(
      segment(xOf(first) + middle, yOf(first), xOf(second) + middle, yOf(second), "gap"),
    );
  for (const deed of deeds) {
    const [x, y] = [xOf(deed), yOf(deed)];
    /** @type {(style: string) => SVGElement} */
    const box = (style) => rectangle(x, y - deedHeight / 2, deedWidth, deedHeight, style);
    const mark = svg(
      "g",
      { class: "target" },
      svg("title", {}, `${deed.what}, at ${placeName(deed.place)}`),
      box(deed.what.startsWith("kernel") ? "soft" : "box"),
      caption(x + middle, y - 6, deedName(deed), "small"),
      caption(x + middle, y + 7, shortened(placeName(deed.place), 0), "small"),
    );
    if (rivals.includes(deed)) mark.append(box("fault-ring"));
    else if (deed === focus) mark.append(box("ring"));
    mark.addEventListener("click", () => goTo(deed));
    drawing.append(mark);
  }
  if (second) {
    const words = `✖ no ${second.row === "host" ? "wait" : "event"} orders these`;
    const y = yOf(second) + (yOf(first) > yOf(second) ? 0.5 : -0.5) * streamHeight;
    drawing.append(caption(xOf(second) + middle + 8, y, words, "warning"));
  }
  showTimeline(id, rows, streamHeight, drawing, xOf(focus));
}

/** @type {(view: View, goTo: (deed: Deed) => void) => void} */
export function showStreams({ block, finding, versus, comparesAll, deed }, goTo) {
  byId("streams").hidden = run.deeds.length === 0;
  if (run.deeds.length === 0) return;
  const deedOf = (/** @type {number | undefined} */ serial) =>
    run.deeds.find(({ launch }) => serial !== undefined && launch === serial);
  const culprits = run.deeds.filter(({ number }) =>
    finding?.sides.some((side) => side.deed === number),
  );
  const focus = deed ?? culprits.at(-1) ?? deedOf(block?.launch) ?? run.deeds[0];
  drawStreams("stream-rows", focus, culprits.length === 2 ? culprits : [], goTo);

  const other = comparesAll ? deedOf(versus?.serial) : undefined;
  headTimeline("other-streams", other && `launch ${versus?.number}`);
  if (other) drawStreams("other-streams", other, [], goTo);
}
