// Moving the selection and the focus by key.
/** @import { Editor } from "../editor.js" */
/** @import { Extent, Thing } from "../state/types.js" */
import { toast } from "../view/dialogs.js";
import { nudged } from "./annotate.js";

const WORDLIKE = /[\p{L}\p{N}\p{So}]/u;

/** @param {Editor} editor @param {Extent | null} extent @param {Extent} [pivot] */
function moveTo(editor, extent, pivot, shown = extent?.[0] ?? 0) {
  if (!extent) return;
  getSelection()?.removeAllRanges();
  editor.sheet.reveal(shown);
  editor.select(extent, pivot);
}

/** @param {Editor} editor @param {number} direction */
export function moveByWord(editor, direction) {
  moveTo(
    editor,
    editor.graph.text.step(editor.place[direction > 0 ? 1 : 0], direction, false, WORDLIKE),
  );
}

/** @param {Editor} editor @param {number} direction */
export function moveByRow(editor, direction) {
  const { sheet, graph } = editor;
  const [start, end] = editor.place;
  if (start === end) return moveByWord(editor, 1);
  /** @param {number} at */
  const rowAt = (at) => {
    sheet.reveal(at);
    return sheet.rows.findLast(({ row }) => row.start <= at) ?? sheet.rows[0];
  };
  const here = rowAt(start);
  const x = here.range([start, start + 1]).getBoundingClientRect().right;
  const beyond = graph.text.step(
    direction > 0 ? here.row.end : here.row.start,
    direction,
    false,
    WORDLIKE,
  );
  if (!beyond) return;
  const there = rowAt(beyond[0]);
  const at = sheet.offsetAt(x, there.line.getBoundingClientRect().top);
  const after = graph.text.step(at, 1, false, WORDLIKE);
  moveTo(
    editor,
    after && after[0] < there.row.end ? after : graph.text.step(at, -1, false, WORDLIKE),
  );
}

/** Move the edge of the selection that is away from where it began.
 * @param {Editor} editor @param {number} direction @param {boolean} byCharacter */
export function extendSelection(editor, direction, byCharacter) {
  const { selection, pivot } = editor;
  if (!selection) return moveByWord(editor, direction);
  const grownLeft = selection[0] < pivot[0];
  const side = grownLeft || (direction < 0 && !byCharacter && selection[1] <= pivot[1]) ? 0 : 1;
  const extent = nudged(editor, selection, side, direction, byCharacter);
  moveTo(editor, extent, pivot, extent ? extent[side] - side : 0);
}

/** @param {Editor} editor @param {number} side @param {number} direction @param {boolean} byCharacter */
export function nudgeSelection(editor, side, direction, byCharacter) {
  if (editor.selection)
    moveTo(editor, nudged(editor, editor.selection, side, direction, byCharacter));
}

/** Focus the next thing that passes a test. @param {Editor} editor @param {number} direction
 * @param {(thing: Thing) => boolean} wanted @param {string} otherwise */
export function stepTo(editor, direction, wanted, otherwise) {
  const { graph } = editor;
  const [start] = graph.text.toPoints(editor.place);
  const next = graph.next(editor.thing ?? (direction > 0 ? start : start - 1), direction, wanted);
  if (next) editor.focus(next.id);
  else toast(otherwise);
  return next;
}

/** Go to the next label that the waiting command can take. @param {Editor} editor @param {number} direction */
export function stepAim(editor, direction) {
  const fits = editor.aim?.fits;
  if (
    stepTo(
      editor,
      direction,
      (thing) => thing.kind === "label" && Boolean(fits?.(thing)),
      "The schema allows no link to any label here.",
    )
  )
    return;
  editor.aim = null;
  editor.render();
}

/** Scroll to the end of a link that is out of view. @param {Editor} editor @param {string[]} ends */
export function visitFarEnd(editor, ends) {
  const { graph, sheet, overlay } = editor;
  const view = sheet.element.getBoundingClientRect();
  const hidden = ends
    .map((id) => graph.label(id))
    .find((label) => {
      const rects = overlay.rectsOf(label);
      return !rects.length || rects[0].top < view.top || rects[0].bottom > view.bottom;
    });
  if (hidden) sheet.reveal(editor.extentOf(hidden)[0]);
  else toast("Both ends are in view.");
}
