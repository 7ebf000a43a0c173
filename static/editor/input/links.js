// Making and changing relations, roles and equivalence sets.
/** @import { Editor } from "../editor.js" */
/** @import { Link, LinkChoice } from "../state/types.js" */
import { addLink, relink } from "../state/actions.js";
import { quoteOf } from "../state/describe.js";
import { isRole, linkChoices } from "../state/rules.js";
import { toast } from "../view/messages.js";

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
  const choices = link ? linkChoices(graph, source, target, link) : choicesBetween(editor, source, target);
  const ends = [graph.label(source), graph.label(target)];
  /** @param {LinkChoice} choice */
  const take = (choice) => {
    const current = link && graph.thing(link.id);
    if (!ends.every(({ id }) => graph.thing(id))) return;
    editor.edit(() => (current?.kind === "link" ? relink(graph, current, choice) : addLink(graph, choice)));
  };
  const moved = link && (source !== link.source || target !== link.target);
  const kept = moved && choices.find(({ name, role }) => name === link.type && role === isRole(link));
  const chosen = key ? choices.find((choice) => choice.key === key) : kept || (!link && choices.length === 1 && choices[0]);
  if (chosen) return take(chosen);
  if (key) return toast(`No link from ${ends[0].type} to ${ends[1].type} has the key ${key}.`);
  editor.aim = null;
  editor.render();
  if (!choices.length) return toast(`The schema allows no link from ${ends[0].type} to ${ends[1].type}.`);
  const title = `${quoteOf(graph, choices[0].source, 16)} → ${quoteOf(graph, choices[0].target, 16)}`;
  editor.picker.open(title, choices, ends.flatMap((label) => editor.overlay.rectsOf(label)), take);
}

/** Wait for a label to link to, by pointer or by key. @param {Editor} editor @param {string} source */
export function aimLink(editor, source) {
  editor.aim = {
    from: source,
    prompt: `Link “${quoteOf(editor.graph, source, 24)}” to:`,
    fits: ({ id }) => Boolean(editor.graph.thing(source)) && choicesBetween(editor, source, id).length > 0,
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
    fits: ({ id }) => id !== link[end] && Boolean(editor.graph.thing(link.id)) && linkChoices(editor.graph, ...endsWith(id), link).length > 0,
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
