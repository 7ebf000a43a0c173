/** @import { Editor } from "../editor.js" */
import { toast } from "./dialogs.js";
import { byId } from "./dom.js";

/** A pointer that has been still for this long is not on its way to something. */
const REST = 300;
/** How far the text may be shifted, where scrolling cannot keep a place. The gutter is as wide. */
const MOST_SHIFT = 60;

/**
 * Shows suggestions that have arrived. They need room, so the text is moved to keep what is under
 * the pointer in its place. Where that cannot be done, they wait for the person to move on.
 */
export class Arrivals {
  /** Where the pointer is, if it has moved over this document. @type {[number, number] | null} */
  #point = null;
  #pressed = false;
  #moving = 0;
  #shift = [0, 0];

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const { element } = editor.sheet;
    element.addEventListener("mousemove", ({ clientX, clientY, buttons }) => {
      this.#point = [clientX, clientY];
      this.#pressed = buttons > 0;
      clearTimeout(this.#moving);
      this.#moving = setTimeout(() => {
        this.#moving = 0;
        this.admit();
      }, REST);
    });
    element.addEventListener("mousedown", () => (this.#pressed = true));
    addEventListener("mouseup", () => (this.#pressed = false));
    element.addEventListener("wheel", () => this.settle(), { passive: true });
    element.addEventListener("mouseleave", () => {
      this.#point = null;
      if (this.#busy) return;
      this.settle();
      this.admit();
    });
  }

  get #busy() {
    const { picker, aim, sheet } = this.editor;
    return this.#pressed || picker.isOpen || aim || sheet.selected();
  }

  /** Start afresh, for another document. */
  reset() {
    this.#point = null;
    this.#move([0, 0]);
  }

  /** Put the text back where it belongs. */
  settle() {
    if (this.#move([0, 0])) this.editor.overlay.draw();
  }

  /** With `force`, the person has just done something that moves things anyway. */
  admit(force = false) {
    const { editor } = this;
    const { session, sheet, graph, thing } = editor;
    if (!session.incoming || (!force && (this.#busy || (this.#point && this.#moving)))) return;
    const { locate, pointed } = this.#anchor();
    const [before, scrolled, old] = [locate(), sheet.element.scrollTop, graph.suggestions];
    session.swapSuggestions();
    sheet.draw();
    const drift = () => {
      const after = locate();
      return before && after ? [after.left - before.left, after.top - before.top] : null;
    };
    sheet.scrollBy(drift()?.[1] ?? 0);
    const shift = pointed ? drift()?.map((by, axis) => this.#shift[axis] - by) : this.#shift;
    const kept = shift?.every((by) => Math.abs(by) <= MOST_SHIFT);
    if (!force && (!kept || (thing && !editor.thing))) {
      session.swapSuggestions();
      sheet.draw();
      return sheet.scrollBy(scrolled - sheet.element.scrollTop);
    }
    if (shift && kept) this.#move(shift);
    session.incoming = null;
    const { model } = graph.suggestions;
    if (old.model && model && model !== old.model)
      toast(`These suggestions are from model ${model}, which is now live. Your decisions stand.`);
    editor.render();
  }

  /** What to keep in place: the label or word that is pointed at, or else what is focused. */
  #anchor() {
    const { sheet, overlay, focusId } = this.editor;
    const [x, y] = this.#point ?? [-1, -1];
    const under = document.elementFromPoint(x, y);
    const part = under?.closest("[data-id]");
    const id = under?.closest("#handles") ? focusId : part?.getAttribute("data-id");
    /** @param {string} shown */
    const tagOf = (shown) => {
      const tags = () => overlay.elementsOf(shown).filter((tag) => tag instanceof HTMLElement);
      const index = Math.max(
        0,
        tags().findIndex((tag) => tag === part),
      );
      return () => tags()[index]?.getBoundingClientRect();
    };
    if (id && tagOf(id)()) return { locate: tagOf(id), pointed: true };
    if (!under?.closest(".row")) return { locate: tagOf(focusId), pointed: false };
    const at = sheet.offsetAt(x, y);
    const from = Math.max(0, at - Number(!sheet.rows.some(({ row }) => row.start === at)));
    const locate = () => sheet.ranges([from, from + 1])[0]?.getBoundingClientRect();
    const near = Math.abs((locate()?.right ?? Infinity) - x) < MOST_SHIFT / 2;
    return { locate, pointed: near && Boolean(under.closest(".line")) };
  }

  /** Whether that changed anything. @param {number[]} shift */
  #move(shift) {
    if (String(shift) === String(this.#shift)) return false;
    this.#shift = shift;
    byId("blocks").style.translate = shift.some(Boolean) ? `${shift[0]}px ${shift[1]}px` : "";
    return true;
  }
}
