/** @import { DocumentText } from "../state/text.js" */
/** @import { Block } from "./types.js" */

const LONGEST = 3000;

/** Cut a text at its line breaks, and a very long line after a sentence. @param {DocumentText} text */
export function blocksOf(text) {
  const { value } = text;
  /** @type {Block[]} */
  const blocks = [];
  const breaks = /\r\n|[\n\r\u2028\u2029]|$/g;
  for (let start = 0, line = 1; start < value.length || line === 1; line++) {
    breaks.lastIndex = start;
    const { index: end, 0: ending } = /** @type {RegExpExecArray} */ (breaks.exec(value));
    let continued = false;
    for (; end - start > LONGEST; continued = true) {
      const cut = cutNear(text, start + LONGEST / 2);
      blocks.push({ start, end: cut, line, continued });
      start = cut;
    }
    blocks.push({ start, end, line, continued });
    start = end + ending.length;
  }
  return blocks;
}

/** @param {DocumentText} text @param {number} at */
function cutNear(text, at) {
  const ahead = text.value.slice(at, at + LONGEST / 3);
  const found = /\p{Ll}{3}[.?!] +(?=\p{Lu})|[。？！]/u.exec(ahead) ?? / +/.exec(ahead);
  return found ? at + found.index + found[0].length : text.unitAt(at, true)[1];
}

/** Whether the first letter is of a script written from the right. @param {string} text */
export function isRightToLeft(text) {
  return /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(/\p{L}/u.exec(text)?.[0] ?? "");
}
