// Route a row's arcs: straight between neighbours, otherwise over all between, shortest first.
/** @import { Arc, Box, PlacedArc, Point, Words } from "./types.js" */
import { centred, collide, sharesColumns } from "./labels.js";

/** How far a wrapped arc runs into the margin. */
export const MARGIN = 14;
const CAPTION_HEIGHT = 14;
const HALF = CAPTION_HEIGHT / 2;
const CLEARANCE = 4;
const PORT_STEP = 9;
const CORNER_ROOM = 12;

/**
 * The part of an arc in one row. An end is a label, or the x where the line stops: in the margin
 * if it goes on in another row, or under the caption of a stub.
 * @typedef {{arc: Arc, ends: [Box | number, Box | number], words: Words, stub: boolean}} Piece
 */

/** @param {Box | number} end */
function middle(end) {
  return typeof end === "number" ? end : (end.left + end.right) / 2;
}

/** @param {Piece} piece */
function lengthOf({ ends }) {
  return Math.abs(middle(ends[0]) - middle(ends[1]));
}

/**
 * @param {Piece[]} pieces @param {Box[]} labels @param {Box[]} taken labels and brackets; gains the arcs
 * @param {number} width
 */
export function placeArcs(pieces, labels, taken, width) {
  /** @type {PlacedArc[]} */
  const placed = [];
  /** @param {Piece} piece @param {Point[]} points @param {Box} caption */
  const add = ({ arc, ends, words, stub }, points, caption) => {
    const { id, colour, classes, title } = arc;
    const [fromLabel, toLabel] = ends.map((end) => typeof end !== "number");
    const look = { id, colour, classes: stub ? `${classes} stub` : classes, title };
    placed.push({
      look,
      points,
      ends: [fromLabel, toLabel],
      arrow: arc.arrow && toLabel,
      text: words.text,
      caption,
    });
  };

  const raised = pieces
    .toSorted((a, b) => lengthOf(a) - lengthOf(b))
    .filter((piece) => {
      const band = straightBand(piece, width);
      if (!band || taken.some((box) => collide(box, band))) return true;
      const y = band.bottom + HALF;
      /** @type {Point[]} */
      const points = [
        [band.left, y],
        [band.right, y],
      ];
      if (middle(piece.ends[0]) > middle(piece.ends[1])) points.reverse();
      add(piece, points, { ...band, ...centred(middle(band), piece.words.width, width) });
      taken.push(band);
      return false;
    });

  const legs = legsOf(raised, labels);
  /** @param {Point[]} leg */
  const xOf = (leg) => leg[leg.length - 1][0];
  raised.forEach((piece, index) => {
    const [from, to] = legs[index];
    const [a, b] = piece.ends.map((end, side) =>
      typeof end === "number" ? end : xOf(legs[index][side]),
    );
    const line = { left: Math.min(a, b), right: Math.max(a, b) };
    const size = piece.words.width;
    const later = legs
      .slice(index + 1)
      .flat()
      .filter((leg) => leg.length)
      .map(xOf);
    const cramped = !piece.stub && size > 0 && line.right - line.left < size + CORNER_ROOM + 2;
    const centre = piece.stub
      ? from.length
        ? b
        : a
      : cramped
        ? (a + b) / 2
        : clearSpot(line, size, later);
    const columns = centred(centre, size, width, MARGIN);
    const reach = {
      left: Math.min(line.left, columns.left),
      right: Math.max(line.right, columns.right),
    };
    const below = [
      ...taken.filter((box) => sharesColumns(box, reach, 2)),
      ...piece.ends.filter((end) => typeof end !== "number"),
    ];
    const y =
      Math.max(CLEARANCE, ...below.map((box) => box.top + (labels.includes(box) ? CLEARANCE : 0))) +
      HALF;
    const bottom = cramped ? y + 1 : y - HALF;
    taken.push({ ...reach, bottom: y - HALF, top: bottom + CAPTION_HEIGHT });
    add(piece, [...from, [a, y], [b, y], ...to.toReversed()], {
      ...columns,
      bottom,
      top: bottom + CAPTION_HEIGHT,
    });
  });
  return placed;
}

/** The room for a level line from side to side, if the ends allow one. @param {Piece} piece
 * @param {number} width @returns {Box | null} */
function straightBand({ ends, words, stub }, width) {
  const [first, second] = ends.toSorted((a, b) => middle(a) - middle(b));
  const boxes = ends.filter((end) => typeof end !== "number");
  if (stub || !boxes.length || boxes.some((box) => box.top !== boxes[0].top)) return null;
  const left = typeof first === "number" ? first : first.right;
  const right = typeof second === "number" ? second : second.left;
  if (Math.min(right, width) - Math.max(left, 0) < words.width + CORNER_ROOM) return null;
  const bottom = (boxes[0].bottom + boxes[0].top) / 2 - HALF;
  return { left, right, bottom, top: bottom + CAPTION_HEIGHT };
}

/**
 * Where each end leaves its label. Ends are spread along the top in the order that keeps them from
 * crossing, or leave by the side when another label stands above.
 * @param {Piece[]} pieces shortest first @param {Box[]} labels @returns {Point[][][]}
 */
function legsOf(pieces, labels) {
  /** @type {Point[][][]} */
  const legs = pieces.map(() => [[], []]);
  const uses = pieces.flatMap(({ ends }, index) =>
    ends.map((end, side) => {
      const offset = middle(ends[1 - side]) - middle(end);
      return {
        end,
        index,
        side,
        leftward: offset < 0 || (!offset && ends[0] === ends[1] && !side),
      };
    }),
  );
  for (const [label, own] of Map.groupBy(uses, ({ end }) => end)) {
    if (typeof label === "number") continue;
    const [left, right] = [true, false].map((leftward) =>
      own.filter((use) => use.leftward === leftward),
    );
    const covers = labels.filter(
      (other) => other.bottom >= label.top && sharesColumns(other, label, -4),
    );
    if (!covers.length) {
      const step = Math.min(
        PORT_STEP,
        (label.right - label.left - 8) / Math.max(1, own.length - 1),
      );
      [...left, ...right.reverse()].forEach(({ index, side }, place) => {
        legs[index][side] = [
          [Math.round(middle(label) + (place - (own.length - 1) / 2) * step), label.top],
        ];
      });
      continue;
    }
    const y = label.top - 4;
    const outer = [
      Math.min(label.left, ...covers.map((box) => box.left)),
      Math.max(label.right, ...covers.map((box) => box.right)),
    ];
    left.reverse().forEach(
      ({ index, side }, place) =>
        (legs[index][side] = [
          [label.left, y],
          [outer[0] - 11 - 5 * place, y],
        ]),
    );
    right.reverse().forEach(
      ({ index, side }, place) =>
        (legs[index][side] = [
          [label.right, y],
          [outer[1] + 11 + 5 * place, y],
        ]),
    );
  }
  return legs;
}

/**
 * The centre nearest to a line's middle at which a caption hides none of the legs that cross it.
 * @param {{left: number, right: number}} line @param {number} size @param {number[]} legs
 */
function clearSpot({ left, right }, size, legs) {
  const centre = (left + right) / 2;
  const stops = [
    left + 4,
    ...legs.filter((x) => x > left && x < right).sort((a, b) => a - b),
    right - 4,
  ];
  const spots = stops.slice(1).flatMap((stop, index) => {
    const [least, most] = [stops[index] + size / 2 + 2, stop - size / 2 - 2];
    return least <= most ? Math.max(least, Math.min(centre, most)) : [];
  });
  return spots.sort((a, b) => Math.abs(a - centre) - Math.abs(b - centre))[0] ?? centre;
}
