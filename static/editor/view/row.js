/** @import { Box, Look, PlacedArc, PlacedMark, Point, Row, RowGeometry } from "../layout/types.js" */
/** @import { Extent } from "../state/types.js" */
import { printable } from "../layout/wrap.js";
import { h, size, svg, tint } from "./dom.js";

/** Also in editor-sheet.css. */
export const LINE_HEIGHT = 22;
const ROW_GAP = 8;
const EMPTY_HEIGHT = 8;
const CORNER = 7;

/** A row of real text, with its drawing above. Each part is rebuilt only when it has changed. */
export class RowView {
  height = 0;
  #drawn = "";
  #layer = h("div", { class: "layer", dir: "ltr", "aria-hidden": "true" });
  /** @type {Map<string, Extent[]>} */
  #runs = new Map();

  /** @param {Row} row @param {string} text the whole document's */
  constructor(row, text) {
    this.row = row;
    const starts = [[row.start, 0], ...row.gaps];
    const pieces = starts.flatMap(([start, gap], index) => {
      const [end, nextGap] = starts[index + 1] ?? [row.end, 0];
      // A widened space stays between its two words in any direction of writing; a margin may not.
      const spaced = nextGap > 0 && end > start && text[end - 1] === " ";
      const words = printable(text.slice(start, end - Number(spaced)));
      const margin = start === row.start || text[start - 1] !== " " ? gap : 0;
      return [
        words && margin ? size(h("span", {}, words), { "margin-inline-start": margin }) : words,
        spaced && size(h("span", {}, " "), { "letter-spacing": nextGap }),
      ];
    });
    this.line = h("div", { class: "line" }, ...pieces);
    this.element = h("div", { class: "row" }, this.#layer, this.line);
  }

  /** @param {number} offset @param {boolean} isEnd @returns {[Node, number]} */
  point(offset, isEnd) {
    let rest = offset - this.row.start;
    for (const child of this.line.childNodes) {
      const node = /** @type {Text} */ (child.firstChild ?? child);
      if (rest < node.length || (rest === node.length && (isEnd || !child.nextSibling)))
        return [node, rest];
      rest -= node.length;
    }
    return [this.line, 0];
  }

  /** @param {Extent} extent */
  range([start, end]) {
    const range = new Range();
    range.setStart(...this.point(Math.max(start, this.row.start), false));
    range.setEnd(...this.point(Math.min(end, this.row.end), start < end));
    return range;
  }

  /** @param {Node} node @param {number} offset */
  offsetOf(node, offset) {
    const range = new Range();
    range.selectNodeContents(this.line);
    const side = range.comparePoint(node, offset);
    if (side) return side < 0 ? this.row.start : this.row.end;
    range.setEnd(node, offset);
    return this.row.start + String(range).length;
  }

  /** Where the browser put some text, which settles kerning and mixed directions. @param {Extent} extent */
  locate(extent) {
    let runs = this.#runs.get(String(extent));
    if (runs) return runs;
    const origin = this.line.getBoundingClientRect().left;
    const [start, end] = extent;
    // Stop short of a space that ends the row.
    const trailing = end === this.row.end ? /\s*$/.exec(String(this.range(extent)))?.[0].length : 0;
    const rects = [...this.range([start, Math.max(start, end - (trailing ?? 0))]).getClientRects()];
    runs = [];
    for (const { left, right } of rects.sort((a, b) => a.left - b.left)) {
      const [from, to] = [Math.round(left - origin), Math.round(right - origin)];
      const last = runs.at(-1);
      const bridged = this.row.gaps.some(
        ([at, gap]) => at > start && at < end && last && Math.abs(from - last[1] - gap) < 2,
      );
      if (last && (from <= last[1] + 1 || bridged)) last[1] = Math.max(last[1], to);
      else runs.push([from, to]);
    }
    if (!runs.length) runs.push([0, 0]);
    this.#runs.set(String(extent), runs);
    return runs;
  }

  /** @param {RowGeometry} geometry */
  paint(geometry) {
    const drawn = JSON.stringify(geometry);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const { marks, arcs, height } = geometry;
    const blank = this.row.start === this.row.end && !marks.length;
    this.height = blank ? EMPTY_HEIGHT : height + ROW_GAP + LINE_HEIGHT;
    size(this.element, { height: this.height, "padding-top": blank ? 0 : height + ROW_GAP });
    if (!marks.length && !arcs.length) return this.#layer.replaceChildren();
    this.#layer.replaceChildren(
      svg("svg", {}, ...marks.toReversed().map(drawMark), ...arcs.map(drawArc)),
      ...arcs.flatMap(({ look, text, caption }) =>
        text ? tag("caption", look, text, caption) : [],
      ),
      ...marks
        .toSorted((a, b) => a.mark.start - b.mark.start)
        .flatMap(({ mark, label }) => {
          if (!label) return [];
          const element = tag("label", mark, mark.text, label);
          if (mark.span) element.dataset.span = mark.span;
          return element;
        }),
    );
  }
}

/** @param {string} kind @param {Look} look @param {string} text @param {Box} box */
function tag(kind, { id, colour, classes, title }, text, { left, right, top }) {
  const element = h("span", { class: kind + classes, "data-id": id, title, colour }, text);
  return size(element, { left, top: -top, width: right - left });
}

/** @param {string} kind @param {Look} look @param {Record<string, string>} paths by class */
function group(kind, { id, colour, classes }, paths) {
  const children = Object.entries(paths).flatMap(([name, d]) =>
    d ? svg("path", { class: name, d }) : [],
  );
  const element = svg("g", { class: kind + classes, "data-id": id }, ...children);
  tint(element, colour);
  return element;
}

/** @param {PlacedMark} placed */
function drawMark({ mark, runs, bracket: { left, right, bottom, top }, open }) {
  const wash = runs.map(([from, to]) => `M${from - 1} 1H${to + 1}V${LINE_HEIGHT - 1}H${from - 1}Z`);
  /** @type {Point[]} */
  const corners = [
    [left - 1, bottom - 1],
    [left - 1, top - 1],
    [right, top - 1],
    [right, bottom - 1],
  ];
  return group("mark", mark, {
    wash: wash.join(""),
    bracket: rounded(corners.slice(Number(open[0]), open[1] ? 3 : 4)),
  });
}

/** @param {PlacedArc} arc */
function drawArc({ look, points, arrow, ends }) {
  const line = rounded(points);
  const [x, y] = points[points.length - 1];
  const [px, py] = points.findLast((point) => point[0] !== x || point[1] !== y) ?? [x, y + 1];
  const [dx, dy] = [Math.sign(x - px), Math.sign(py - y)];
  const head = `M${x + 0.5} ${0.5 - y}l${-6 * dx + 3 * dy} ${-6 * dy + 3 * dx}l${-6 * dy} ${-6 * dx}Z`;
  const element = group("arc", look, { hit: line, stroke: line, head: arrow ? head : "" });
  if (ends[0]) element.dataset.source = String(points[0]);
  if (ends[1]) element.dataset.target = String([x, y]);
  return element;
}

/** A path through points with rounded corners, on the pixel grid. @param {Point[]} all */
function rounded(all) {
  const points = all.filter((point, index) => !index || String(point) !== String(all[index - 1]));
  /** @param {Point} point @param {Point} towards @returns {string} */
  const near = ([x, y], [tx, ty]) => {
    const share = Math.min(0.5, CORNER / (Math.hypot(tx - x, ty - y) || 1));
    return `${x + (tx - x) * share + 0.5} ${0.5 - y - (ty - y) * share}`;
  };
  return points
    .map((point, index) => {
      const [before, after, here] = [points[index - 1], points[index + 1], near(point, point)];
      if (!before || !after) return `${before ? "L" : "M"}${here}`;
      return `L${near(point, before)}Q${here} ${near(point, after)}`;
    })
    .join("");
}
