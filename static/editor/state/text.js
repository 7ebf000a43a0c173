/** @import { Extent } from "./types.js" */

const CONTEXT = 200;
/** @type {Partial<Record<"word" | "grapheme", Intl.Segmenter>>} */
const segmenters = {};

/**
 * How many indexes below `length` pass a test that holds up to some point and never after.
 * @param {number} length @param {(index: number) => boolean} passes
 */
export function bisect(length, passes) {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {string} phrase @param {number} most */
export function shorten(phrase, most) {
  const points = [...phrase.slice(0, 2 * most + 2).replace(/\s+/g, " ")];
  return points.length > most ? `${points.slice(0, most - 1).join("")}…` : points.join("");
}

/** A document's text. Entries count code points and the browser UTF-16 units; only this converts. */
export class DocumentText {
  #pairs;

  /** @param {string} value */
  constructor(value) {
    this.value = value;
    this.#pairs = Array.from(value.matchAll(/[\ud800-\udbff][\udc00-\udfff]/g), (m) => m.index);
    this.points = value.length - this.#pairs.length;
  }

  /** @param {Extent} fragment @returns {Extent} */
  toUnits(fragment) {
    const pairs = this.#pairs;
    const [start, end] = fragment.map((at) => at + bisect(pairs.length, (i) => pairs[i] - i < at));
    return [start, end];
  }

  /** @param {Extent} extent @returns {Extent} */
  toPoints(extent) {
    const pairs = this.#pairs;
    const [start, end] = extent.map((at) => at - bisect(pairs.length, (i) => pairs[i] < at));
    return [start, end];
  }

  /** @param {Extent[]} fragments */
  quote(fragments) {
    return fragments.map((fragment) => this.value.slice(...this.toUnits(fragment))).join(" … ");
  }

  /** The word or character that holds an offset. @param {number} at @returns {Extent} */
  unitAt(at, byCharacter = false) {
    const granularity = byCharacter ? "grapheme" : "word";
    const segmenter = (segmenters[granularity] ??= new Intl.Segmenter("en", { granularity }));
    const from = Math.max(0, at - CONTEXT);
    const found = segmenter.segment(this.value.slice(from, at + CONTEXT)).containing(at - from);
    return found ? [from + found.index, from + found.index + found.segment.length] : [at, at];
  }

  /**
   * Trim an extent, then widen it to whole words or characters. Null if it holds only space.
   * @param {Extent} extent @returns {Extent | null}
   */
  snap([start, end], byCharacter = false) {
    while (start < end && /\s/.test(this.value[start])) start++;
    while (start < end && /\s/.test(this.value[end - 1])) end--;
    if (start >= end) return null;
    return [this.unitAt(start, byCharacter)[0], this.unitAt(end - 1, byCharacter)[1]];
  }

  /**
   * The nearest word or character after (1) or before (-1) an offset that matches `wanted`.
   * @param {number} at @param {number} direction @returns {Extent | null}
   */
  step(at, direction, byCharacter = false, wanted = /\S/) {
    while (direction > 0 ? at < this.value.length : at > 0) {
      const unit = this.unitAt(direction > 0 ? at : at - 1, byCharacter);
      if (wanted.test(this.value.slice(...unit))) return unit;
      at = unit[direction > 0 ? 1 : 0];
    }
    return null;
  }

  /** Where a phrase stands, whatever the white space in it. @param {string} phrase */
  find(phrase, matchCase = false) {
    const pattern = phrase
      .trim()
      .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
      .replace(/\s+/g, "\\s+");
    if (!pattern) return [];
    return Array.from(
      this.value.matchAll(new RegExp(pattern, matchCase ? "gu" : "giu")),
      (match) => /** @type {Extent} */ ([match.index, match.index + match[0].length]),
    );
  }

  /**
   * Where a phrase stands as whole words. Case counts in short ones: "As" is not "as".
   * @param {string} phrase
   */
  occurrences(phrase) {
    return this.find(phrase, phrase.length < 5).filter(
      ([start, end]) => this.unitAt(start)[0] === start && this.unitAt(end - 1)[1] === end,
    );
  }
}
