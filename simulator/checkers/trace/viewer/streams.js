// The timeline of the host and its streams.

import { byId, caption, rectangle, showTimeline, svg } from "./dom.js";
import { run } from "./run.js";
import { placeName } from "./words.js";

const deedWidth = 96;
const deedPitch = deedWidth + 18;
const deedHeight = 30;
const streamHeight = 46;
const deedsAround = 80;

/** Keeps the end, and `start` letters of the start. @type {(name: string, start: number) => string} */
const shortened = (name, start) =>
  name.length > 18 ? `${name.slice(0, start)}…${name.slice(start - 17)}` : name;

/** @type {(deed: Deed) => string} */
const deedName = ({ what }) => shortened(what.replace(/^the |^kernel |`/g, ""), 7);

/** @type {(view: View, goTo: (deed: Deed) => void) => void} */
export function showStreams({ block, finding }, goTo) {
  byId("streams").hidden = run.deeds.length === 0;
  if (run.deeds.length === 0) return;
  const culprits = run.deeds.filter((deed) =>
    finding?.sides.some((side) => side.deed === deed.number),
  );
  const current = run.deeds.find((deed) => block && deed.launch === block.launch);
  const focus = culprits.at(-1) ?? current ?? run.deeds[0];
  const deeds = run.deeds.filter(
    (deed) => Math.abs(deed.number - focus.number) <= deedsAround || culprits.includes(deed),
  );
  const rows = [...new Set(["host", ...deeds.map((deed) => deed.row)])];
  const columns = [...new Set(deeds.map((deed) => deed.column))].sort((a, b) => a - b);
  /** @type {(deed: Deed) => [number, number]} */
  const entryOf = (deed) => [
    8 + columns.indexOf(deed.column) * deedPitch,
    (rows.indexOf(deed.row) + 0.5) * streamHeight,
  ];
  /** @type {(from: Deed, to: Deed, style: string) => SVGElement} */
  const curve = (from, to, style) => {
    const [[x1, y1], [x2, y2]] = [entryOf(from), entryOf(to)];
    const start = x1 + deedWidth;
    return svg("path", {
      d: `M${start} ${y1}C${start + 14} ${y1} ${x2 - 18} ${y2} ${x2} ${y2}`,
      class: style,
    });
  };

  const drawing = svg("svg", {
    width: columns.length * deedPitch + 90,
    height: rows.length * streamHeight,
  });
  for (const deed of deeds) {
    const earlier = deeds.filter(({ number }) => deed.after.includes(number));
    drawing.append(...earlier.map((from) => curve(from, deed, "edge")));
  }
  for (const deed of deeds) {
    const [x, y] = entryOf(deed);
    /** @type {(style: string) => SVGElement} */
    const box = (style) => rectangle(x, y - deedHeight / 2, deedWidth, deedHeight, style);
    const mark = svg(
      "g",
      { class: "target" },
      svg("title", {}, `${deed.what}, at ${placeName(deed.place)}`),
      box(deed.what.startsWith("kernel") ? "soft" : "box"),
      caption(x + deedWidth / 2, y - 6, deedName(deed), "small"),
      caption(x + deedWidth / 2, y + 7, shortened(placeName(deed.place), 0), "small"),
    );
    if (deed === current || culprits.includes(deed)) {
      mark.append(box(culprits.length > 1 && culprits.includes(deed) ? "fault-ring" : "ring"));
    }
    mark.addEventListener("click", () => goTo(deed));
    drawing.append(mark);
  }
  if (finding?.kind === "race" && culprits.length === 2) {
    const [x, y] = entryOf(focus);
    const words = `✖ no ${focus.row === "host" ? "wait" : "event"} orders these`;
    drawing.append(
      curve(culprits[0], focus, "gap"),
      caption(x, y - deedHeight / 2 - 6, words, "left"),
    );
  }
  showTimeline("stream-rows", rows, streamHeight, drawing, entryOf(focus)[0] + deedWidth / 2);
}
