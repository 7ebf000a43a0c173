// Making and changing spans and links.
/** @import { Editor } from "../editor.js" */
/** @import { Extent, Label, Link, LinkChoice } from "../state/types.js" */
import { addLink, addSpan, relink, reshape, retype } from "../state/actions.js";
import { count, quoteOf } from "../state/describe.js";
import { extentOf, sameSpan } from "../state/entries.js";
import { rankedLinks, rankedTypes } from "../state/hints.js";
import { labelAll, removeAll } from "../state/occurrences.js";
import { isRole, linkChoices } from "../state/schema.js";
import { toast } from "../view/dialogs.js";

const GONE = "That annotation is no longer there: a new model or another tab has changed it.";

/** @param {Editor} editor @param {string} type */
export function labelSelection(editor, type) {
  const { selection } = editor;
  if (selection) editor.edit((graph) => addSpan(graph, [graph.text.toPoints(selection)], type));
}

/** Use a finished selection: for a waiting command, the pinned type, or the picker. @param {Editor} editor */
export function useSelection(editor) {
  const { selection, aim, pinned, sheet, graph } = editor;
  if (!selection || editor.mode === "view") return;
  if (aim && !aim.fits) return aim.take();
  if (pinned) return labelSelection(editor, pinned);
  const avoid = sheet.ranges(selection).map((range) => range.getBoundingClientRect());
  editor.picker.open(
    "Label as",
    rankedTypes(graph, graph.text.toPoints(selection)),
    avoid,
    ({ name }) => labelSelection(editor, name),
  );
}

/**
 * Change a label as it is now, and say if that doubles another. Returns whether it worked.
 * @param {Editor} editor @param {string} id @param {(label: Label) => string} change
 */
function changeLabel(editor, id, change) {
  const { graph } = editor;
  const label = graph.thing(id);
  if (label?.kind !== "label") {
    toast(GONE);
    return false;
  }
  if (!editor.edit(() => change(label))) return false;
  const span = graph.spanOf(editor.focusId);
  if (graph.own.spansAt(span.fragments[0]).filter((other) => sameSpan(other, span)).length > 1)
    toast(`These words now have the label ${span.type} twice.`);
  return true;
}

/** @param {Editor} editor @param {string} id @param {string} type */
export function retypeLabel(editor, id, type) {
  const { graph, schema } = editor;
  const old = graph.own.item(id);
  const roles = (old?.kind === "event" && old.arguments?.length) || 0;
  const worked = changeLabel(editor, id, (label) => retype(graph, label, type));
  if (worked && roles && !schema.spans.get(type)?.event)
    toast(`${type} is not an event, so this removed ${count(roles, "role")}. Undo to go back.`);
}

/** @param {Editor} editor @param {Label} label */
export function pickSpanType(editor, label) {
  editor.picker.open(
    "Change to",
    lastly(label.type, rankedTypes(editor.graph, extentOf(label.span))),
    editor.overlay.rectsOf(label),
    ({ name }) => retypeLabel(editor, label.id, name),
  );
}

/** Nobody opens a picker to keep the type that is there.
 * @template {{name: string}} T @param {string} present @param {T[]} types */
function lastly(present, types) {
  return types.toSorted((a, b) => Number(a.name === present) - Number(b.name === present));
}

/** Pin a type, or unpin it if it is pinned. @param {Editor} editor @param {string} type */
export function pin(editor, type) {
  editor.pinned = editor.pinned === type ? "" : type;
  editor.render();
}

/** @param {Editor} editor @param {Label} label @param {number} index @param {Extent} extent */
export function setFragment(editor, label, index, extent) {
  const { graph } = editor;
  const fragments = label.span.fragments.with(index, graph.text.toPoints(extent));
  changeLabel(editor, label.id, (current) => reshape(graph, current, fragments));
}

/**
 * Move the start (side 0) or the end (1) of an extent by one word or character, if it leaves any.
 * @param {Editor} editor @param {Extent} extent @param {number} side @param {number} direction
 * @param {boolean} byCharacter @returns {Extent | null}
 */
export function nudged({ graph: { text } }, extent, side, direction, byCharacter) {
  const unit = text.step(extent[side], direction, byCharacter);
  if (!unit) return null;
  const moved = extent.with(side, unit[direction > 0 ? 1 : 0]);
  return text.snap([moved[0], moved[1]], true);
}

/** @param {Editor} editor @param {Label} label @param {number} side @param {number} direction
 * @param {boolean} byCharacter */
export function nudgeEdge(editor, label, side, direction, byCharacter) {
  const extents = label.span.fragments.map((fragment) => editor.graph.text.toUnits(fragment));
  const index = extents.findIndex((extent) => extent[side] === editor.extentOf(label)[side]);
  const extent = nudged(editor, extents[index], side, direction, byCharacter);
  if (extent) setFragment(editor, label, index, extent);
}

/** @param {Editor} editor @param {Label} label */
export function askForFragment(editor, label) {
  const take = () => {
    const { selection, graph } = editor;
    if (!selection) return;
    changeLabel(editor, label.id, (current) =>
      reshape(graph, current, [...current.span.fragments, graph.text.toPoints(selection)]),
    );
  };
  editor.aim = { from: label.id, prompt: "Select the words to add:", take };
  editor.render();
}

/** @param {Editor} editor @param {Label} label */
export function labelEverywhere(editor, label) {
  let added = 0;
  editor.edit((graph) => void (added = labelAll(graph, label)));
  toast(
    added
      ? `Labelled ${count(added, "more occurrence")}.`
      : "Every occurrence has this label already.",
  );
}

/** @param {Editor} editor @param {Label} label */
export function removeEverywhere(editor, label) {
  let removed = 0;
  editor.edit((graph) => {
    removed = removeAll(graph, label);
    return "";
  });
  toast(`Removed ${count(removed, "occurrence")}.`);
}

/** The ways to link two labels; backwards, if only that is allowed.
 * @param {Editor} editor @param {string} source @param {string} target */
function choicesBetween({ graph }, source, target) {
  const forwards = linkChoices(graph, source, target);
  return forwards.length ? forwards : linkChoices(graph, target, source);
}

/**
 * Link two labels, or change a link, asking for the type only when several fit.
 * @param {Editor} editor @param {string} source @param {string} target @param {Link} [link] @param {string} [key]
 */
function connect(editor, source, target, link, key) {
  const { graph } = editor;
  const choices = link
    ? linkChoices(graph, source, target, link)
    : choicesBetween(editor, source, target);
  const ends = [graph.label(source), graph.label(target)];
  /** @param {LinkChoice} choice */
  const take = (choice) => {
    const current = link && graph.thing(link.id);
    if (!ends.every(({ id }) => graph.thing(id))) return toast(GONE);
    editor.edit(() =>
      current?.kind === "link" ? relink(graph, current, choice) : addLink(graph, choice),
    );
  };
  const moved = link && (source !== link.source || target !== link.target);
  const kept =
    moved && choices.find(({ name, role }) => name === link.type && role === isRole(link));
  const chosen = key
    ? choices.find((choice) => choice.key === key)
    : kept || (!link && choices.length === 1 && choices[0]);
  if (chosen) return take(chosen);
  if (key) return toast(`No link from ${ends[0].type} to ${ends[1].type} has the key ${key}.`);
  editor.aim = null;
  editor.render();
  if (!choices.length)
    return toast(`The schema allows no link from ${ends[0].type} to ${ends[1].type}.`);
  const title = `${quoteOf(graph, choices[0].source, 16)} → ${quoteOf(graph, choices[0].target, 16)}`;
  editor.picker.open(
    title,
    lastly(link && !moved ? link.type : "", rankedLinks(graph, choices)),
    ends.flatMap((label) => editor.overlay.rectsOf(label)),
    take,
  );
}

/** Wait for a label to link to, by pointer or by key. @param {Editor} editor @param {string} source */
export function aimLink(editor, source) {
  editor.aim = {
    from: source,
    prompt: `Link “${quoteOf(editor.graph, source, 24)}” to:`,
    fits: ({ id }) =>
      Boolean(editor.graph.thing(source)) && choicesBetween(editor, source, id).length > 0,
    take: (key) => connect(editor, source, editor.focusId, undefined, key),
  };
}

/** Wait for a label to move one end of a link to. @param {Editor} editor @param {Link} link
 * @param {"source" | "target"} end */
export function aimEnd(editor, link, end) {
  /** @param {string} id @returns {[string, string]} */
  const endsWith = (id) => (end === "source" ? [id, link.target] : [link.source, id]);
  editor.aim = {
    from: link.id,
    prompt: `Move the ${end} to:`,
    fits: ({ id }) =>
      id !== link[end] &&
      Boolean(editor.graph.thing(link.id)) &&
      linkChoices(editor.graph, ...endsWith(id), link).length > 0,
    take: (key) => connect(editor, ...endsWith(editor.focusId), link, key),
  };
}

/** @param {Editor} editor @param {Link} link @param {string} [key] */
export function retypeLink(editor, link, key) {
  connect(editor, link.source, link.target, link, key);
}

/** @param {Editor} editor @param {Link} link */
export function reverseLink(editor, link) {
  connect(editor, link.target, link.source, link);
}
