// Makes elements. Strings only ever become text nodes, so nothing in a run can become markup.

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(x: number, y: number, width: number, height: number, style: string) => SVGElement} */
export const rectangle = (x, y, width, height, style) =>
  svg("rect", { x, y, width, height, class: style });

/** @type {(x1: number, y1: number, x2: number, y2: number, style: string) => SVGElement} */
export const segment = (x1, y1, x2, y2, style) => svg("line", { x1, y1, x2, y2, class: style });

/** @type {(x: number, y: number, words: string | number, style?: string) => SVGElement} */
export const caption = (x, y, words, style = "") => svg("text", { x, y, class: style }, `${words}`);

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** A <select> or an <input>. @type {(id: string) => HTMLInputElement} */
export const control = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {(id: string, options: [number, string][], chosen?: number) => void} */
export function offer(id, options, chosen) {
  byId(id).replaceChildren(...options.map(([value, words]) => html("option", { value }, words)));
  control(id).value = `${chosen ?? ""}`;
}

/** The hatching and the arrowhead that pictures.css refers to. */
export function definitions() {
  const pattern = { id: "hatching", width: 4, height: 4, patternUnits: "userSpaceOnUse" };
  const marker = { id: "arrow", refX: 5, refY: 2.5, markerWidth: 5, markerHeight: 5 };
  return svg(
    "svg",
    { class: "definitions" },
    svg("pattern", { ...pattern, patternTransform: "rotate(45)" }, segment(2, 0, 2, 4, "stripe")),
    svg(
      "marker",
      { ...marker, orient: "auto" },
      svg("path", { d: "M0 0L5 2.5L0 5z", class: "arrowhead" }),
    ),
  );
}

/**
 * Fills a timeline: names that stay put, beside a drawing that scrolls to show `focus`.
 * @type {(id: string, names: string[], rowHeight: number, drawing: SVGElement, focus: number) => void}
 */
export function showTimeline(id, names, rowHeight, drawing, focus) {
  const width = 14 + 6.2 * Math.max(...names.map((name) => name.length));
  const labels = names.map((name, row) =>
    caption(width - 6, (row + 0.5) * rowHeight, name, "label"),
  );
  const earlier = byId(id).lastElementChild?.scrollLeft ?? 0;
  const pane = html("div", {}, drawing);
  byId(id).replaceChildren(
    svg("svg", { width, height: names.length * rowHeight }, ...labels),
    pane,
  );
  const isInSight = focus > earlier && focus < earlier + pane.clientWidth * 0.7;
  pane.scrollLeft = isInSight ? earlier : focus - pane.clientWidth * 0.3;
}

/** Shows or hides a second timeline, under its heading. @type {(id: string, title?: string) => void} */
export function headTimeline(id, title) {
  byId(`${id}-title`).textContent = title ? `Compared with ${title}` : "";
  for (const part of [id, `${id}-title`]) byId(part).hidden = !title;
}
