/** @import { Editor } from "../editor.js" */
/** @import { Extent } from "../state/types.js" */
import { bisect } from "../state/text.js";
import { byId, setText } from "./dom.js";
import { highlight } from "./overlay.js";

export function openFind() {
  byId("find").hidden = false;
  /** @type {HTMLInputElement} */ (byId("find-query")).select();
}

/** The browser's own search sees only the rows on screen. A match becomes the selection.
 * @param {Editor} editor */
export function findBar(editor) {
  const bar = byId("find");
  const query = /** @type {HTMLInputElement} */ (byId("find-query"));
  /** @type {Extent[]} */
  let matches = [];
  let searched = "";

  function update() {
    const phrase = bar.hidden ? "" : query.value;
    const wanted = String([editor.session.data.id, phrase]);
    if (wanted !== searched) [searched, matches] = [wanted, editor.graph.text.find(phrase)];
    const { rows } = editor.sheet;
    const [first, last] = [rows[0].row.start, rows[rows.length - 1].row.end].map(indexAt);
    highlight(
      "found",
      matches
        .slice(Math.max(0, first - 1), last)
        .flatMap((match) => editor.sheet.ranges(match, rows)),
    );
    const [start, end] = editor.selection ?? [0, 0];
    const current = indexAt(start);
    const place =
      matches[current]?.[0] < end
        ? `${current + 1} of ${matches.length}`
        : `${matches.length} found`;
    setText(byId("find-count"), phrase.trim() ? place : "");
  }

  /** @param {number} offset */
  function indexAt(offset) {
    return bisect(matches.length, (index) => matches[index][0] < offset);
  }

  /** @param {number} step 0 stays on the current match if it still fits */
  function go(step) {
    update();
    const [start, end] = editor.place;
    const index = step > 0 ? indexAt(end) : indexAt(start) + step;
    const match = matches.at(index % matches.length);
    if (!match) return;
    editor.sheet.reveal(match[0]);
    editor.select(editor.graph.text.snap(match, true) ?? match);
  }

  function close() {
    editor.sheet.element.focus({ preventScroll: true });
    bar.hidden = true;
    update();
  }

  query.addEventListener("input", () => go(0));
  bar.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target === query && !event.ctrlKey && !event.metaKey)
      go(event.shiftKey ? -1 : 1);
    if (event.key !== "Escape") return;
    event.stopPropagation();
    close();
  });
  byId("find-previous").addEventListener("click", () => go(-1));
  byId("find-next").addEventListener("click", () => go(1));
  byId("find-close").addEventListener("click", close);
  editor.sheet.element.addEventListener("scroll", () => bar.hidden || update());
  return update;
}
