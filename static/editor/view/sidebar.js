/** @import { Editor } from "../editor.js" */
/** @import { Graph } from "../state/graph.js" */
/** @import { Thing } from "../state/types.js" */
import { restore } from "../state/deciding.js";
import { confidenceOf, nameOf, rejectionsOf, sayersOf, wordsOf } from "../state/describe.js";
import { extentOf } from "../state/entries.js";
import { problemOf, titleOf } from "../state/schema.js";
import { chipOf } from "./chip.js";
import { byId, fill, h } from "./dom.js";

const SETTING = "glossator:sidebar";
const TABS = ["annotations", "guidelines"];

/** Show a tab, or with "" hide the side panel. @param {string} tab */
export function showSidebar(tab) {
  arrange(tab);
  try {
    localStorage.setItem(SETTING, tab);
  } catch {
    // The choice then lasts as long as the page.
  }
}

export function restoreSidebar() {
  const fallback = innerWidth < 1600 ? "" : TABS[0];
  try {
    arrange(localStorage.getItem(SETTING) ?? fallback);
  } catch {
    arrange(fallback);
  }
}

export function sidebarTab() {
  return TABS.find((name) => !byId(name).hidden) ?? "";
}

/** @param {string} tab */
function arrange(tab) {
  byId("sidebar").hidden = !tab;

  for (const name of TABS) {
    byId(name).hidden = name !== tab;
    byId(`${name}-tab`).ariaPressed = String(name === tab);
  }
}

/** @typedef {[key: string, searched: string, make: () => HTMLElement]} Listed */

const PAGE = 40;
/** @type {Record<string, (thing: Thing, graph: Graph) => boolean>} */
const KINDS = {
  all: () => true,
  spans: ({ kind }) => kind === "label",
  links: ({ kind }) => kind === "link",
  suggestions: ({ suggested }) => suggested,
  flagged: (thing, graph) =>
    [thing, ...graph.detailsOf(thing)].some((part) => problemOf(graph, part)),
};

/** The side list. It grows as it is scrolled, so a long document costs no more. @param {Editor} editor */
export function annotationList(editor) {
  const list = byId("list");
  const query = /** @type {HTMLInputElement} */ (byId("list-query"));
  const kind = /** @type {HTMLSelectElement} */ (byId("list-kind"));
  let [limit, scope, shown] = [PAGE, "", ""];
  /** @type {Map<string, HTMLElement>} */
  let rows = new Map();

  function update() {
    if (byId("annotations").hidden) return;
    const { graph, session } = editor;
    const wanted = String([session.data.id, kind.value, query.value]);
    if (wanted !== scope) [scope, limit, list.scrollTop] = [wanted, PAGE, 0];
    const signature = String([scope, session.version, limit]);
    if (signature !== shown) {
      shown = signature;
      const words = query.value.toLowerCase().split(/\s+/);
      const old = rows;
      rows = new Map();
      for (const [key, searched, make] of kind.value === "rejected"
        ? rejections(graph)
        : things(graph)) {
        if (!words.every((word) => searched.toLowerCase().includes(word))) continue;
        rows.set(key, old.get(key) ?? make());
        if (rows.size >= limit) break;
      }
      for (const [key, row] of old) if (!rows.has(key)) row.remove();
      [...rows.values()].forEach((row, index) => {
        if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
      });
      fill(
        byId("list-empty"),
        !rows.size &&
          (query.value || kind.value !== "all" ? "Nothing matches." : "Nothing is annotated yet."),
      );
    }
    for (const row of rows.values()) {
      const current = row.dataset.item === editor.focusId;
      if (current && !row.ariaCurrent) row.scrollIntoView({ block: "nearest" });
      row.ariaCurrent = current ? "true" : null;
    }
  }

  /** @param {Graph} graph @returns {Generator<Listed>} */
  function* things(graph) {
    for (const thing of graph.walk(0)) {
      if (!KINDS[kind.value](thing, graph)) continue;
      const [name, text] = [nameOf(graph, thing), wordsOf(graph, thing)];
      const extra = thing.suggested
        ? confidenceOf(thing) || sayersOf(graph, thing) || "suggested"
        : "";
      const key = JSON.stringify([thing.id, name, text, extra]);
      yield [key, `${thing.type} ${name} ${text}`, () => rowOf(thing, text, extra)];
    }
  }

  /** @param {Graph} graph @returns {Generator<Listed>} */
  function* rejections(graph) {
    for (const { id, span, isLabel, type, words } of rejectionsOf(graph)) {
      const show = () => editor.mark(graph.text.toUnits(extentOf(span)));
      const hide = () => editor.mark(null);
      const click = () => {
        editor.sheet.element.focus({ preventScroll: true });
        hide();
        if (editor.edit(() => restore(graph, id))) editor.focus(graph.thing(id)?.id ?? "");
      };
      const events = { click, mouseenter: show, focus: show, mouseleave: hide, blur: hide };
      const make = () =>
        h(
          "button",
          { class: "rejected", title: words, ...events },
          h(
            "span",
            { class: `chip ${isLabel ? "suggested" : "link"}`, colour: type.colour },
            titleOf(type),
          ),
          h("span", { class: "words", dir: "auto" }, words),
          h("span", { class: "muted" }, "Take back"),
        );
      yield [
        JSON.stringify([editor.session.data.id, id, words]),
        `${titleOf(type)} ${words}`,
        make,
      ];
    }
  }

  /** @param {Thing} thing @param {string} text @param {string} extra */
  function rowOf(thing, text, extra) {
    const click = () => {
      editor.sheet.element.focus({ preventScroll: true });
      editor.focus(thing.id);
    };
    return h(
      "button",
      { "data-item": thing.id, title: text, click },
      chipOf(editor.graph, thing),
      h("span", { class: "words", dir: "auto" }, text),
      extra && h("span", { class: "muted" }, extra),
    );
  }

  for (const control of [query, kind]) control.addEventListener("input", update);
  list.addEventListener("scroll", () => {
    if (rows.size < limit || list.scrollHeight - list.scrollTop > 1.5 * list.clientHeight) return;
    limit += PAGE;
    update();
  });
  list.addEventListener("keydown", ({ key, target }) => {
    if (!(target instanceof Element) || !["ArrowDown", "ArrowUp"].includes(key)) return;
    const next = key === "ArrowDown" ? target.nextElementSibling : target.previousElementSibling;
    if (next instanceof HTMLElement) next.focus();
  });
  return update;
}
