/** @import { Block } from "../layout/types.js" */
/** @import { Session } from "../state/session.js" */
/** @import { Extent } from "../state/types.js" */
import { blocksOf } from "../layout/wrap.js";
import { bisect } from "../state/text.js";
import { BLOCK_PADDING, BlockView } from "./block.js";
import { afterPaint, byId, size } from "./dom.js";
import { measurer } from "./measure.js";
import { LINE_HEIGHT } from "./row.js";

const OVERSCAN = 400;
/** Room for line numbers, wrapped arcs and a first row's buttons. Also in editor-sheet.css. */
const GUTTERS = 64 + 28;
const TOP_MARGIN = 18;
const COMFORT = 64;

/** The scrolling text. Only the blocks near the viewport exist; the rest are estimated heights. */
export class Sheet {
  element = byId("sheet");
  /** Set during a selection by mouse, whose start must stay in the page and whose words must not move. */
  holding = false;
  #page = byId("blocks");
  #measure = measurer(getComputedStyle(this.element).fontFamily);
  /** @type {Map<number, BlockView>} */
  #views = new Map();
  /** @type {Block[]} */
  #blocks = [];
  #heights = new Float64Array();
  #tops = new Float64Array();
  #width = 0;
  #viewport = 0;
  #scrollTop = 0;

  /** @param {Session} session @param {() => void} onDrawn */
  constructor(session, onDrawn) {
    this.session = session;
    this.onDrawn = onDrawn;
    this.#readSize();
    this.element.addEventListener("scroll", () => {
      this.#scrollTop = this.element.scrollTop;
      this.draw();
      // Between frames, so that building a block and painting it do not share one.
      afterPaint(() => this.draw(OVERSCAN));
    });
    new ResizeObserver(() => {
      if (this.#readSize()) this.#clear();
      this.draw();
    }).observe(this.element);
  }

  /** @param {Session} session */
  show(session) {
    this.session = session;
    this.#blocks = blocksOf(session.graph.text);
    const rowHeight =
      session.graph.own.entries.size + session.data.suggestions.items.length ? 52 : 28;
    this.#heights = Float64Array.from(
      this.#blocks,
      ({ start, end }) =>
        Math.ceil(((end - start) * 7.5) / this.#width) * rowHeight + BLOCK_PADDING,
    );
    this.#tops = new Float64Array(this.#blocks.length + 1);
    this.#sum();
    this.#clear();
    if (this.#scrollTop) this.#scrollTo(0);
    this.draw();
  }

  /** Bring the blocks in view up to date, and keep what is at the top in its place. */
  draw(overscan = TOP_MARGIN) {
    const anchor = this.#blockAtHeight(this.#scrollTop);
    const inset = this.#scrollTop - this.#tops[anchor];
    let changed = false;
    for (;;) {
      const top = this.#tops[anchor] + inset;
      const [first, last] = [top - overscan, top + this.#viewport + overscan].map((y) =>
        this.#blockAtHeight(y),
      );
      this.#mount(first, last);
      const stale = [...this.#views].filter(([, { version }]) =>
        this.holding ? version < 0 : version !== this.session.version,
      );
      const written = stale.filter(([, view]) => {
        view.version = this.session.version;
        return view.write(this.#measure);
      });
      this.#pad();
      if (!written.length) break;
      const geometry = written.map(([, view]) => view.read());
      written.forEach(([index, view], place) => {
        view.paint(geometry[place]);
        this.#heights[index] = view.height;
      });
      this.#sum();
      changed = true;
    }
    if (Math.abs(this.#tops[anchor] + inset - this.#scrollTop) >= 1)
      this.#scrollTo(this.#tops[anchor] + inset);
    if (changed) this.onDrawn();
  }

  /** Scroll, if need be, until an offset's row is well in view. @param {number} offset */
  reveal(offset) {
    const index = Math.max(
      0,
      bisect(this.#blocks.length, (i) => this.#blocks[i].start <= offset) - 1,
    );
    const far = !this.#views.has(index);
    if (far) {
      this.#scrollTop = this.#tops[index];
      this.draw();
    }
    const rows = this.#views.get(index)?.rows ?? [];
    const row = rows.findLast((view) => view.row.start <= offset) ?? rows[0];
    const top = rows
      .slice(0, rows.indexOf(row))
      .reduce((sum, view) => sum + view.height, this.#tops[index]);
    const [least, most] = [top + row.height + COMFORT - this.#viewport, top - COMFORT / 4];
    const wanted = far
      ? top - this.#viewport / 3
      : Math.max(least, Math.min(this.#scrollTop, most));
    if (!far && Math.max(0, wanted) === this.#scrollTop) return;
    this.#scrollTo(wanted);
    this.draw();
  }

  /** @param {number} distance */
  scrollBy(distance) {
    if (!distance) return;
    this.#scrollTo(this.element.scrollTop + distance);
    this.draw();
  }

  /** The rows that exist, in order. */
  get rows() {
    return [...this.#views].sort((a, b) => a[0] - b[0]).flatMap(([, view]) => view.rows);
  }

  /** The first offset in view. */
  get top() {
    const edge = this.element.getBoundingClientRect().top;
    return this.rows.find(({ line }) => line.getBoundingClientRect().top >= edge)?.row.start ?? 0;
  }

  /** What exists of some text, one range to a row. @param {Extent} extent */
  ranges(extent, rows = this.rows) {
    return rows
      .filter(({ row }) => row.start < extent[1] && extent[0] < row.end)
      .map((view) => view.range(extent));
  }

  /** The browser's own selection, if it is in the text. @returns {Extent | null} */
  selected() {
    const selection = getSelection();
    if (!selection?.rangeCount || selection.isCollapsed) return null;
    const range = selection.getRangeAt(0);
    const rows = this.rows.filter(({ element }) => range.intersectsNode(element));
    if (!rows.length) return null;
    return [
      rows[0].offsetOf(range.startContainer, range.startOffset),
      rows[rows.length - 1].offsetOf(range.endContainer, range.endOffset),
    ];
  }

  /** The offset nearest to a point of the window. @param {number} x @param {number} y */
  offsetAt(x, y) {
    const { rows } = this;
    const view =
      rows.find(({ element }) => element.getBoundingClientRect().bottom > y) ??
      rows[rows.length - 1];
    const { left, right, top } = view.line.getBoundingClientRect();
    const caret = document.caretPositionFromPoint(
      Math.max(left + 1, Math.min(x, right - 1)),
      top + LINE_HEIGHT / 2,
    );
    return caret ? view.offsetOf(caret.offsetNode, caret.offset) : view.row.start;
  }

  /** Whether the width has changed. */
  #readSize() {
    const old = this.#width;
    this.#width = Math.max(160, this.element.clientWidth - GUTTERS);
    this.#viewport = this.element.clientHeight;
    return this.#width !== old;
  }

  #clear() {
    this.#views.clear();
    this.#page.replaceChildren();
  }

  /** Keep one unbroken run of blocks that covers these. @param {number} first @param {number} last */
  #mount(first, last) {
    const [low, high] = [this.#tops[first] - 2 * OVERSCAN, this.#tops[last + 1] + 2 * OVERSCAN];
    for (const [index, view] of this.#views) {
      if (this.holding || (this.#tops[index + 1] > low && this.#tops[index] < high)) continue;
      view.element.remove();
      this.#views.delete(index);
    }
    const kept = [...this.#views.keys()];
    let following = null;
    for (let index = Math.max(last, ...kept); index >= Math.min(first, ...kept); index--) {
      let view = this.#views.get(index);
      if (!view) {
        view = new BlockView(this.session.graph, this.#blocks[index], this.#width);
        this.#views.set(index, view);
        this.#page.insertBefore(view.element, following);
      }
      following = view.element;
    }
  }

  #pad() {
    const above = this.#tops[Math.min(...this.#views.keys())];
    size(this.#page, { "padding-top": above, height: this.#tops[this.#blocks.length] });
  }

  #sum() {
    for (let i = 0; i < this.#heights.length; i++)
      this.#tops[i + 1] = this.#tops[i] + this.#heights[i];
  }

  /** @param {number} y */
  #blockAtHeight(y) {
    return Math.max(0, bisect(this.#blocks.length, (index) => this.#tops[index] <= y) - 1);
  }

  /** @param {number} y */
  #scrollTo(y) {
    this.element.scrollTop = y;
    this.#scrollTop = this.element.scrollTop;
  }
}
