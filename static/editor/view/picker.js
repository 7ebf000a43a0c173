/** @import { DrawnType } from "../state/types.js" */
import { titleOf } from "../state/schema.js";
import { byId, fill, h, size } from "./dom.js";

const GAP = 8;

/** A small list of types beside the words in question. A type's key picks it; `/` searches. */
export class Picker {
  #element = byId("picker");
  #search = /** @type {HTMLInputElement} */ (byId("picker-search"));
  #list = byId("picker-list");
  /** @type {{type: DrawnType, pick: () => void}[]} */
  #options = [];
  #shown = this.#options;
  #active = 0;
  #searching = false;

  /** @param {HTMLElement} home where the focus returns */
  constructor(home) {
    this.home = home;
    this.#search.addEventListener("input", () => this.#filter());
    this.#element.addEventListener("mousedown", (event) => {
      if (event.target === this.#search) this.#startSearch();
      else event.preventDefault();
    });
  }

  get isOpen() {
    return !this.#element.hidden;
  }

  /**
   * @template {DrawnType} T
   * @param {string} title @param {T[]} types @param {DOMRect[]} avoid @param {(type: T) => void} pick
   */
  open(title, types, avoid, pick) {
    this.#options = types.map((type) => ({
      type,
      pick: () => {
        this.close();
        pick(type);
      },
    }));
    this.#searching = false;
    this.#search.value = "";
    byId("picker-title").textContent = title;
    this.#element.hidden = false;
    this.#element.style.removeProperty("max-height");
    this.#filter();
    this.#place(avoid);
    // After a selection by mouse the focus stays put, or the browser would drop that selection.
    if (getSelection()?.isCollapsed) this.#search.focus({ preventScroll: true });
  }

  close() {
    if (!this.isOpen) return;
    if (document.activeElement === this.#search) this.home.focus({ preventScroll: true });
    this.#element.hidden = true;
  }

  /** Whether the key was the picker's. @param {KeyboardEvent} event @param {string} chord */
  handle(event, chord) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[chord];
    const keyed = !this.#searching && this.#options.find(({ type }) => type.key === chord);
    if (keyed) keyed.pick();
    else if (chord === "Enter") this.#shown[this.#active]?.pick();
    else if (chord === "Escape" || chord === "Tab") this.close();
    else if (step) this.#activate((this.#active + step + this.#shown.length) % this.#shown.length);
    else if (chord === "/" && !this.#searching) this.#startSearch();
    else if (this.#searching || /^[\p{L}\d]$/u.test(chord)) {
      this.#startSearch();
      return true;
    } else return false;
    event.preventDefault();
    return true;
  }

  #startSearch() {
    this.#searching = true;
    this.#list.classList.add("searching");
    this.#search.focus({ preventScroll: true });
  }

  #filter() {
    const query = this.#search.value.trim().toLowerCase();
    /** @param {{type: DrawnType}} option */
    const rank = ({ type }) => `${titleOf(type)} ${type.name}`.toLowerCase().indexOf(query);
    this.#shown = this.#options
      .filter((option) => rank(option) >= 0)
      .sort((a, b) => rank(a) - rank(b));
    this.#list.classList.toggle("searching", this.#searching);
    fill(
      this.#list,
      ...this.#shown.map(({ type, pick }, index) =>
        h(
          "li",
          { role: "option", id: `picker-option-${index}`, click: pick },
          h("i", { class: "swatch", colour: type.colour }),
          h("span", {}, titleOf(type)),
          type.key && h("kbd", {}, type.key),
        ),
      ),
    );
    byId("picker-empty").hidden = this.#shown.length > 0;
    this.#activate(0);
  }

  /** @param {number} index */
  #activate(index) {
    this.#active = index;
    [...this.#list.children].forEach(
      (option, place) => (option.ariaSelected = String(place === index)),
    );
    const option = this.#list.children[index];
    this.#search.setAttribute("aria-activedescendant", option?.id ?? "");
    option?.scrollIntoView({ block: "nearest" });
  }

  /** The first spot in the window, by the last of the words, that covers none. @param {DOMRect[]} avoid */
  #place(avoid) {
    const { width, height } = this.#element.getBoundingClientRect();
    const near =
      avoid.findLast(({ top, bottom }) => bottom > 0 && top < innerHeight) ??
      new DOMRect(innerWidth / 3, 100);
    const left = Math.max(GAP, Math.min(near.left, innerWidth - width - GAP));
    const level = Math.max(GAP, Math.min(near.top, innerHeight - height - GAP));
    const rects = [near, ...avoid];
    const spots = [height, height / 2].flatMap((tall) => [
      [left, near.bottom + GAP, tall],
      ...rects.map(({ top }) => [left, top - tall - GAP, tall]),
      ...rects.flatMap((rect) => [
        [left, rect.bottom + GAP, tall],
        [rect.right + GAP, level, tall],
        [rect.left - width - GAP, level, tall],
      ]),
    ]);
    const free = spots.find(
      ([x, y, tall]) =>
        x >= 0 &&
        y >= 0 &&
        x + width <= innerWidth &&
        y + tall <= innerHeight &&
        !avoid.some(
          (rect) =>
            rect.left < x + width && x < rect.right && rect.top < y + tall && y < rect.bottom,
        ),
    );
    const [x, y, tall] = free ?? [innerWidth - width - GAP, level, height];
    size(this.#element, { left: x, top: y, "max-height": tall });
  }
}
