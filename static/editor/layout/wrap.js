// Break a block into rows, with as much space between words as their labels and short arcs need.
/** @import { DocumentText } from "../state/text.js" */
/** @import { Block, Mark, Measure, Row, Scene } from "./types.js" */
import { bisect } from "../state/text.js";

const LABEL_GAP = 5;
const ARROW_ROOM = 20;
/** A span is moved whole to the next row only if that leaves this one at least so full. */
const FULL_ENOUGH = 0.7;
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
  for (const { from, to, caption } of arcs) {
    if (from < 0 || to < 0) continue;
    const [early, late] = marks[from].start < marks[to].start ? [from, to] : [to, from];
    const { room } = placed[late];
    room.set(marks[early], Math.max(room.get(marks[early]) ?? 0, caption.width + ARROW_ROOM));
  }
  const starting = Map.groupBy(placed, ({ first }) => first);

  /** @type {Row[]} */
  const rows = [];
  for (let first = 0; first < count; ) {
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
      for (const { mark, centre } of here) before.push({ mark, right: shift + centre + mark.width / 2 });
    }
    if (next < count) {
      const limit = next;
      for (let i = limit; i > first && xs[i - first] > FULL_ENOUGH * width; i--) {
        if (!breakable[i] || placed.some((mark) => mark.first < i && i <= mark.last)) continue;
        next = i;
        break;
      }
    }
    rows.push({ start: starts[first], end: starts[next], gaps: gaps.filter(([at]) => at < starts[next]) });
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
  const words = Array.from(text.value.slice(block.start, block.end).matchAll(WORD), (m) => block.start + m.index);
  const cuts = new Set(words);
  words.forEach((start, index) => {
    const end = words[index + 1] ?? block.end;
    if (fits(start, end)) return;
    for (let at = start; at < end; at = text.unitAt(Math.min(at + 8, end - 1), true)[1]) cuts.add(at);
  });
  const natural = new Set(cuts);
  for (const { start } of marks) {
    if (cuts.has(start) || start >= block.end) continue;
    const word = words[bisect(words.length, (i) => words[i] <= start) - 1];
    const follows = marks.some(({ end }) => end > word && end <= start);
    if (follows && text.unitAt(start, true)[0] === start) cuts.add(start);
  }
  const starts = [...cuts, block.end].sort((a, b) => a - b);
  return { starts, breakable: starts.map((at) => natural.has(at)) };
}
