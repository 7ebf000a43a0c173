/** @import { Piece } from "./arcs.js" */
/** @import { Box, Locate, Mark, Row, RowGeometry, Scene } from "./types.js" */
import { MARGIN, placeArcs } from "./arcs.js";
import { boxesOf, placeLabels } from "./labels.js";

/** An arc that would cross more row ends than this is drawn as a stub at each end. */
const MOST_WRAPS = 2;

/**
 * Everything above a block's rows of text. A pure function of the measured positions.
 * @param {Row[]} rows @param {Scene} scene @param {Locate} locate @param {number} width
 * @returns {RowGeometry[]}
 */
export function geometryOf(rows, { marks, arcs }, locate, width, rightToLeft = false) {
  const linked = new Set(arcs.flatMap(({ from, to }) => [marks[from], marks[to]]));
  const placed = placeLabels(rows, marks, linked, locate, width);
  /** @type {Map<Mark, {row: number, box: Box}>} */
  const homes = new Map();
  placed.forEach((row, index) => {
    for (const { mark, label } of row) if (label) homes.set(mark, { row: index, box: label });
  });

  /** @type {Piece[][]} */
  const pieces = rows.map(() => []);
  for (const arc of arcs) {
    const [from, to] = [homes.get(marks[arc.from]), homes.get(marks[arc.to])];
    if (from && to && Math.abs(from.row - to.row) <= MOST_WRAPS) {
      const step = to.row < from.row ? -1 : 1;
      const margins = [-MARGIN, width + MARGIN];
      const [entry, exit] = step < 0 === rightToLeft ? margins : margins.reverse();
      for (let row = from.row; row !== to.row + step; row += step) {
        /** @type {Piece["ends"]} */
        const ends = [row === from.row ? from.box : entry, row === to.row ? to.box : exit];
        pieces[row].push({ arc, ends, words: arc.caption, stub: false });
      }
      continue;
    }
    [from, to].forEach((home, side) => {
      const words = arc.stubs?.[side];
      if (!home || !words) return;
      const { row, box } = home;
      const fits = box.right + words.width <= width;
      const x = fits
        ? box.right + words.width / 2
        : Math.max(0, box.left - words.width) + words.width / 2;
      pieces[row].push({ arc, ends: side ? [x, box] : [box, x], words, stub: true });
    });
  }

  return placed.map((row, index) => {
    const taken = row.flatMap(boxesOf);
    const routed = placeArcs(
      pieces[index],
      row.flatMap(({ label }) => label ?? []),
      taken,
      width,
    );
    return {
      marks: row,
      arcs: routed,
      height: Math.ceil(Math.max(0, ...taken.map((box) => box.top))),
    };
  });
}
