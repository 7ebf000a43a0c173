// Cut a text into blocks, and a block into rows with the space that labels and short arcs need.
/** @import { DocumentText } from "../state/text.js" */
/** @import { Block, Mark, Measure, Row, Scene } from "./types.js" */
import { bisect } from "../state/text.js";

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

const LABEL_GAP = 5;
const ARROW_ROOM = 20;
/** A row ends early to keep spans and arcs whole, but only if that leaves it so full. */
const FULL_ENOUGH = 0.65;
const SPAN_CUT = 0.5;
const ARC_CUT = 0.12;
const WORD = /[^ \t\u3000-\u9fff]+[ \t]*|[ \t]+|[^][\p{M}\u3001\u3002\uff0c]*[ \t]*/gu;

/** Control characters are drawn as spaces, so that each keeps its place. @param {string} text */
export function printable(text) {
  return text.replace(/\p{Cc}/gu, " ");
}

/**
 * @param {DocumentText} text @param {Block} block @param {Scene} scene @param {number} width
 * @param {Measure} measure @returns {Row[]}
 */
export function wrap(text, block, { marks, arcs }, width, measure) {
  /** @param {number} start @param {number} end */
  const widthOf = (start, end) => measure(printable(text.value.slice(start, end)), "text");
  const { starts, breakable } = unitsOf(text, block, marks, (a, b) => widthOf(a, b) <= width / 2);
  const count = starts.length - 1;
  const sums = [0];
  for (let i = 0; i < count; i++) sums.push(sums[i] + widthOf(starts[i], starts[i + 1]));
  /** @param {number} at */
  const unitOf = (at) => Math.max(0, bisect(count, (i) => starts[i] <= at) - 1);
  /** Where an offset would stand on one endless row without gaps. @param {number} at */
  const naturalX = (at) => sums[unitOf(at)] + widthOf(starts[unitOf(at)], at);

  const placed = marks.map((mark) => ({
    mark,
    first: unitOf(mark.start),
    last: unitOf(Math.max(mark.start, mark.end - 1)),
    centre: (naturalX(mark.start) + naturalX(mark.end)) / 2,
    /** The room needed after each earlier label that it is linked to. @type {Map<Mark, number>} */
    room: new Map(),
  }));
  // What it costs to begin a row at each unit, in rows of wasted space.
  const cuts = breakable.map((natural) => Number(!natural));
  for (const { first, last } of placed) for (let i = first + 1; i <= last; i++) cuts[i] += SPAN_CUT;
  for (const { from, to, caption } of arcs) {
    if (from < 0 || to < 0) continue;
    const [early, late] = marks[from].start < marks[to].start ? [from, to] : [to, from];
    const { room, first } = placed[late];
    for (let i = placed[early].first + 1; i <= first; i++) cuts[i] += ARC_CUT;
    room.set(marks[early], Math.max(room.get(marks[early]) ?? 0, caption.width + ARROW_ROOM));
  }
  const starting = Map.groupBy(placed, ({ first }) => first);

  /** @type {Row[]} */
  const rows = [];
  for (let first = 0; first < count;) {
    /** @type {Row["gaps"]} */
    const gaps = [];
    /** @type {{mark: Mark, right: number}[]} */
    const before = [];
    const xs = [];
    let shift = -sums[first];
    let next = first;
    for (; next < count; next++) {
      const here = starting.get(next) ?? [];
      let gap = 0;
      let reach = sums[next + 1];
      for (const { mark, centre, room } of here) {
        const left = shift + centre - mark.width / 2;
        gap = Math.max(gap, -left);
        for (const other of before) {
          if (other.mark.end > mark.start) continue;
          gap = Math.max(gap, other.right + (room.get(other.mark) ?? LABEL_GAP) - left);
        }
        reach = Math.max(reach, Math.min(centre, sums[next + 1]) + mark.width / 2);
      }
      gap = Math.min(Math.ceil(gap), Math.floor(width / 2));
      xs.push(shift + sums[next]);
      if (next > first && shift + gap + reach > width) break;
      shift += gap;
      if (gap) gaps.push([starts[next], gap]);
      for (const { mark, centre } of here)
        before.push({ mark, right: shift + centre + mark.width / 2 });
    }
    if (next < count) {
      let least = Infinity;
      for (let i = next; i > first && xs[i - first] > FULL_ENOUGH * width; i--) {
        const cost = cuts[i] - xs[i - first] / width;
        if (cost < least) [least, next] = [cost, i];
      }
    }
    rows.push({
      start: starts[first],
      end: starts[next],
      gaps: gaps.filter(([at]) => at < starts[next]),
    });
    first = next;
  }
  return rows.length ? rows : [{ start: block.start, end: block.end, gaps: [] }];
}

/**
 * The offsets before which space may be added or a row may begin, and then the block's end: each
 * word, each second span within a word, and pieces of any word too long for a row.
 * @param {DocumentText} text @param {Block} block @param {Mark[]} marks
 * @param {(start: number, end: number) => boolean} fits
 */
function unitsOf(text, block, marks, fits) {
  const words = Array.from(
    text.value.slice(block.start, block.end).matchAll(WORD),
    (m) => block.start + m.index,
  );
  const cuts = new Set(words);
  words.forEach((start, index) => {
    const end = words[index + 1] ?? block.end;
    if (fits(start, end)) return;
    for (let at = start; at < end; at = text.unitAt(Math.min(at + 8, end - 1), true)[1])
      cuts.add(at);
  });
  const natural = new Set(cuts);
  for (const { start } of marks) {
    if (cuts.has(start) || start >= block.end) continue;
    const word = words[bisect(words.length, (i) => words[i] <= start) - 1];
    const follows = marks.some(({ end }) => end > word && end <= start);
    if (follows && text.unitAt(start)[0] === start) cuts.add(start);
  }
  const starts = [...cuts, block.end].sort((a, b) => a - b);
  return { starts, breakable: starts.map((at) => natural.has(at)) };
}
