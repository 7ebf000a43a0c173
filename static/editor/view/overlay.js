/** @import { Editor } from "../editor.js" */
/** @import { Extent, Link, Thing } from "../state/types.js" */
import { certaintyOf } from "../state/deciding.js";
import { byId, fill, h, size, svg } from "./dom.js";
import { threshold } from "./suggestion-bar.js";

/** Paint ranges of text without touching their elements. @param {string} name @param {Range[]} ranges */
export function highlight(name, ranges) {
  if (ranges.length) CSS.highlights.set(name, new Highlight(...ranges));
  else CSS.highlights.delete(name);
}

/** What changes with focus, hover and selection, and needs no new layout. */
export class Overlay {
  hoverId = "";
  /** Where a dragged edge would put its span. @type {Extent | null} */
  preview = null;
  /** @type {Element[]} */
  #lit = [];
  #handles = byId("handles");
  #guides = byId("guides");
  #confidence = byId("confidence");
  #placed = "";

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** @param {string} id */
  elementsOf(id) {
    return [...this.editor.sheet.element.querySelectorAll(`[data-id="${CSS.escape(id)}"]`)];
  }

  /** Where a thing's words and labels are in the window. @param {Thing} thing @returns {DOMRect[]} */
  rectsOf(thing) {
    const { graph, sheet } = this.editor;
    const tags = this.elementsOf(thing.id).filter((element) => element instanceof HTMLElement);
    const ranges = thing.span.fragments.flatMap((fragment) =>
      sheet.ranges(graph.text.toUnits(fragment)),
    );
    const ends =
      thing.kind === "link"
        ? [thing.source, thing.target].flatMap((id) => this.rectsOf(graph.label(id)))
        : [];
    return [...ends, ...[...tags, ...ranges].map((part) => part.getBoundingClientRect())];
  }

  draw() {
    const { graph, sheet, thing, selection, aim } = this.editor;
    for (const element of this.#lit.splice(0))
      element.classList.remove("lit", "focused", "unfit", "under");
    /** @param {string} id @param {string} name */
    const mark = (id, name) => {
      for (const element of this.elementsOf(id)) {
        element.classList.add(name);
        this.#lit.push(element);
      }
    };
    /** @type {Link[]} */
    const lit = [];
    for (const shown of [thing, this.hoverId ? graph.thing(this.hoverId) : null]) {
      if (!shown) continue;
      const subject = shown.kind === "detail" ? (graph.thing(shown.item.target) ?? shown) : shown;
      mark(subject.id, shown === thing ? "focused" : "lit");
      const links = subject.kind === "link" ? [subject] : graph.linksAt(subject.span);
      for (const link of links) {
        const parts = [link.id, link.source, link.target];
        if (!parts.includes(subject.id)) continue;
        for (const part of parts) mark(part, "lit");
        lit.push(link);
      }
    }
    this.#joinStubs(lit);
    if (aim) mark(aim.from, "lit");
    if (aim?.fits) {
      for (const element of sheet.element.querySelectorAll(".label")) {
        const label = graph.thing(element.getAttribute("data-id") ?? "");
        if (label?.kind !== "label" || label.id === aim.from || aim.fits(label)) continue;
        element.classList.add("unfit");
        this.#lit.push(element);
      }
    }
    if (this.#confidence.matches(":hover, :focus-within")) this.#fadeUnder(threshold());
    const { marked } = this.editor;
    highlight("marked", marked ? sheet.ranges(marked) : []);
    const extent = this.preview ?? selection;
    highlight("selected", extent ? sheet.ranges(extent) : []);
    this.#placeHandles(aim || this.preview ? null : thing);
  }

  /** Show what accepting by confidence would leave. @param {number} least */
  #fadeUnder(least) {
    const { graph, sheet } = this.editor;
    for (const element of sheet.element.querySelectorAll(".suggested")) {
      const thing = graph.thing(element.getAttribute("data-id") ?? "");
      if (!thing?.suggested || certaintyOf(graph, thing.item) >= least) continue;
      element.classList.add("under");
      this.#lit.push(element);
    }
  }

  /** Draw the whole way of links that otherwise show only at their ends. @param {Link[]} links */
  #joinStubs(links) {
    const stubs = this.#lit.filter((element) => element.matches(".stub"));
    const ids = new Set(stubs.map((element) => element.getAttribute("data-id")));
    const paths = links.flatMap(({ id, source, target }) => {
      if (!ids.delete(id)) return [];
      const [upper, lower] = [source, target]
        .flatMap((end) => this.elementsOf(end).find((part) => part.matches(".label")) ?? [])
        .map((label) => label.getBoundingClientRect())
        .sort((a, b) => a.top - b.top);
      if (!lower) return [];
      const origin = this.#handles.getBoundingClientRect();
      const [x1, x2] = [upper, lower].map(({ left, width }) => left + width / 2 - origin.left);
      const [y1, y2] = [upper.bottom - origin.top, lower.top - origin.top];
      const bend = (y1 + y2) / 2;
      return svg("path", { d: `M${x1} ${y1}C${x1} ${bend} ${x2} ${bend} ${x2} ${y2}` });
    });
    if (paths.length || this.#guides.firstChild) this.#guides.replaceChildren(...paths);
  }

  /** Grips for a span's edges or a link's ends, and a suggestion's two buttons. @param {Thing | null} thing */
  #placeHandles(thing) {
    /** @type {[string, Record<string, unknown>, number, number][]} */
    const grips = [];
    if (thing) {
      const { graph, sheet } = this.editor;
      const origin = this.#handles.getBoundingClientRect();
      const elements = this.elementsOf(thing.id);
      if (thing.kind === "label") {
        thing.span.fragments.forEach((fragment, index) => {
          graph.text.toUnits(fragment).forEach((at, side) => {
            const view = sheet.rows.find(({ row }) =>
              side ? row.start < at && at <= row.end : row.start <= at && at < row.end,
            );
            const caret = view?.range([at, at]);
            if (side && view && caret) caret.setStart(...view.point(at, true));
            caret?.collapse(true);
            const rect = caret?.getClientRects()[0];
            if (rect)
              grips.push([
                "grip edge",
                { "data-fragment": index, "data-side": side },
                rect.left - origin.left,
                rect.bottom - origin.top,
              ]);
          });
        });
      }
      for (const arc of thing.kind === "link" ? elements : []) {
        for (const end of ["source", "target"]) {
          const [x, y] = arc.getAttribute(`data-${end}`)?.split(",").map(Number) ?? [];
          const layer = arc.closest(".layer")?.getBoundingClientRect();
          if (layer && x !== undefined)
            grips.push([
              "grip end",
              { "data-end": end },
              layer.left + x - origin.left,
              layer.top - y - origin.top,
            ]);
        }
      }
      const tag =
        thing.suggested &&
        elements.find((element) => element instanceof HTMLElement)?.getBoundingClientRect();
      if (tag)
        grips.push(["verdict", {}, tag.left + tag.width / 2 - origin.left, tag.top - origin.top]);
    }
    const placed = JSON.stringify(grips);
    if (placed === this.#placed) return;
    this.#placed = placed;
    /** @param {string} command @param {string} title @param {string} sign */
    const button = (command, title, sign) => h("span", { "data-command": command, title }, sign);
    fill(
      this.#handles,
      ...grips.map(([name, data, left, top]) => {
        const buttons =
          name === "verdict"
            ? [button("accept", "Accept", "✓"), button("reject", "Reject", "✕")]
            : [];
        return size(h("div", { class: name, ...data }, ...buttons), { left, top });
      }),
    );
  }
}
