/** @import { Block, Measure, RowGeometry, Scene } from "../layout/types.js" */
/** @import { Graph } from "../state/graph.js" */
import { geometryOf } from "../layout/geometry.js";
import { sceneOf } from "../layout/scene.js";
import { isRightToLeft, wrap } from "../layout/wrap.js";
import { h } from "./dom.js";
import { RowView } from "./row.js";

/** Also in editor-sheet.css. */
export const BLOCK_PADDING = 6;

/** A block on screen. Drawing has three steps, so that all blocks can share one browser layout. */
export class BlockView {
  /** @type {RowView[]} */
  rows = [];
  version = -1;
  /** @type {Scene} */
  #scene = { marks: [], arcs: [] };
  #signature = "";

  /** @param {Graph} graph @param {Block} block @param {number} width */
  constructor(graph, block, width) {
    this.graph = graph;
    this.block = block;
    this.width = width;
    this.rightToLeft = isRightToLeft(graph.text.value.slice(block.start, block.end));
    this.element = h("div", {
      class: block.line % 2 ? "block" : "block even",
      dir: this.rightToLeft ? "rtl" : "ltr",
    });
  }

  get height() {
    return this.rows.reduce((sum, row) => sum + row.height, BLOCK_PADDING);
  }

  /** Write the rows' text. False if the block looks as it did. @param {Measure} measure */
  write(measure) {
    const { graph, block } = this;
    this.#scene = sceneOf(graph, block, measure);
    const signature = JSON.stringify(this.#scene);
    if (signature === this.#signature) return false;
    this.#signature = signature;
    const old = new Map(this.rows.map((view) => [JSON.stringify(view.row), view]));
    this.rows = wrap(graph.text, block, this.#scene, this.width, measure).map(
      (row) => old.get(JSON.stringify(row)) ?? new RowView(row, graph.text.value),
    );
    for (const view of old.values()) if (!this.rows.includes(view)) view.element.remove();
    this.rows.forEach(({ element }, index) => {
      if (!element.parentNode)
        this.element.insertBefore(element, this.element.children[index] ?? null);
    });
    if (!block.continued && block.start < block.end)
      this.rows[0].element.dataset.line = String(block.line);
    return true;
  }

  read() {
    const rows = this.rows.map((view) => view.row);
    return geometryOf(
      rows,
      this.#scene,
      (row, extent) => this.rows[row].locate(extent),
      this.width,
      this.rightToLeft,
    );
  }

  /** @param {RowGeometry[]} geometry */
  paint(geometry) {
    this.rows.forEach((view, index) => view.paint(geometry[index]));
  }
}
