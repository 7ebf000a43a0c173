// Offsets are UTF-16 units. In a row, x runs right from its start and y runs up from its text.
import type { Extent } from "../state/types.js";

/** A line of the text, or a part of a very long one: the unit that is laid out and drawn. */
export interface Block {
  start: number;
  end: number;
  line: number;
  continued: boolean;
}
export type Measure = (text: string, font: "text" | "label" | "caption") => number;

export interface Look {
  id: string;
  colour: string;
  classes: string;
  title: string;
}
export interface Words {
  text: string;
  width: number;
}
/** One fragment of a label's span, cut to a block. `span` is set on the first. */
export interface Mark extends Look, Words {
  start: number;
  end: number;
  span: string;
}
/** `from` and `to` index the marks, and are -1 for an end in another block. */
export interface Arc extends Look {
  from: number;
  to: number;
  arrow: boolean;
  caption: Words;
  /** The captions for its source and its target when it is too long to draw whole. */
  stubs: [Words, Words] | null;
}
export interface Scene {
  marks: Mark[];
  arcs: Arc[];
}
export interface Row {
  start: number;
  end: number;
  /** Extra space, in pixels, before an offset. */
  gaps: [number, number][];
}
/** Where some of a row's text stands: several runs where directions are mixed. */
export type Locate = (row: number, extent: Extent) => Extent[];

export interface Box {
  left: number;
  right: number;
  bottom: number;
  top: number;
}
export interface PlacedMark {
  mark: Mark;
  runs: Extent[];
  bracket: Box;
  /** Whether the mark goes on in the row before, and in the row after. */
  open: [boolean, boolean];
  label: Box | null;
}
export type Point = [number, number];
export interface PlacedArc {
  look: Look;
  /** From the source's side to the target's. */
  points: Point[];
  /** Whether the first point touches the source, and the last the target. */
  ends: [boolean, boolean];
  arrow: boolean;
  text: string;
  caption: Box;
}
export interface RowGeometry {
  marks: PlacedMark[];
  arcs: PlacedArc[];
  height: number;
}
