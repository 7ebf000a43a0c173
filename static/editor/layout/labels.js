/** @import { Box, Locate, Mark, PlacedMark, Row } from "./types.js" */

export const LABEL_HEIGHT = 16;
const BRACKET_HEIGHT = 4;
const TIER_GAP = 2;

/** @param {Box} a @param {{left: number, right: number}} b */
export function sharesColumns(a, b, margin = 0) {
  return a.left < b.right + margin && b.left < a.right + margin;
}

/** @param {Box} a @param {Box} b */
export function collide(a, b, margin = 0) {
  return sharesColumns(a, b, margin) && a.bottom < b.top && b.bottom < a.top;
}

/** A stretch of some size as near to a centre as the row allows.
 * @param {number} centre @param {number} size @param {number} width */
export function centred(centre, size, width, margin = 0) {
  const left = Math.round(Math.max(-margin, Math.min(centre - size / 2, width + margin - size)));
  return { left, right: left + size };
}

/**
 * Give each mark a bracket in every row that it crosses, and a label in one of them. Each goes in
 * the lowest free slot, inner spans first, and of equal ones the linked on top where arcs reach.
 * @param {Row[]} rows @param {Mark[]} marks @param {Set<Mark>} linked @param {Locate} locate
 * @param {number} width @returns {PlacedMark[][]}
 */
export function placeLabels(rows, marks, linked, locate, width) {
  /** @type {PlacedMark[][]} */
  const placed = rows.map(() => []);
  const order = marks.toSorted(
    (a, b) => a.end - a.start - (b.end - b.start) || Number(linked.has(a)) - Number(linked.has(b)),
  );
  for (const mark of order) {
    const crossed = rows.flatMap(({ start, end }, row) => {
      const holds = mark.start < end || row === rows.length - 1;
      if (!holds || (mark.end <= start && mark.start < start)) return [];
      const runs = locate(row, [Math.max(start, mark.start), Math.min(end, mark.end)]);
      return {
        row,
        runs,
        left: Math.min(...runs.map((run) => run[0])),
        right: Math.max(...runs.map((run) => run[1])),
      };
    });
    const home = crossed.find(({ left, right }) => right - left >= mark.width) ?? crossed[0];
    for (const piece of crossed) {
      const { row, runs, left, right } = piece;
      const label = piece === home && centred((left + right) / 2, mark.width, width);
      /** @param {number} bottom */
      const at = (bottom) => {
        const top = bottom + BRACKET_HEIGHT;
        return {
          bracket: { left, right, bottom, top },
          label: label ? { ...label, bottom: top, top: top + LABEL_HEIGHT } : null,
        };
      };
      const taken = placed[row].flatMap(boxesOf);
      const floors = [0, ...taken.map((box) => box.top + TIER_GAP)].sort((a, b) => a - b);
      // A bracket passes over the label of a span that it shares text with, never under it.
      const shared = placed[row].filter(
        (other) => other.mark.start < mark.end && mark.start < other.mark.end,
      );
      const solid = shared.flatMap(({ bracket, label: box }) =>
        box ? { ...box, bottom: bracket.bottom } : [],
      );
      const floor = floors.find((bottom) => {
        const { bracket, label: box } = at(bottom);
        if ([...taken, ...solid].some((other) => collide(other, bracket, -1))) return false;
        return !box || !taken.some((other) => collide(other, box, 2));
      });
      placed[row].push({
        mark,
        runs,
        ...at(floor ?? 0),
        open: [piece !== crossed[0], piece !== crossed.at(-1)],
      });
    }
  }
  return placed;
}

/** @param {PlacedMark} placed @returns {Box[]} */
export function boxesOf({ bracket, label }) {
  return label ? [bracket, label] : [bracket];
}
