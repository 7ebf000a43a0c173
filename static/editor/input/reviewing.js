// Stepping through suggestions and deciding them.
/** @import { Editor } from "../editor.js" */
/** @import { Label, Thing } from "../state/types.js" */
import { accept, acceptAll, remove } from "../state/actions.js";
import { acceptAbove, nextBoundary, rejectPhrase } from "../state/deciding.js";
import { count } from "../state/describe.js";
import { isUnopposed, Opinions } from "../state/opinions.js";
import { toast } from "../view/dialogs.js";
import { threshold } from "../view/suggestion-bar.js";
import { stepTo } from "./movement.js";

/** @param {Thing} thing */
const isOpen = ({ suggested }) => suggested;

/** Go to the next or the previous suggestion. @param {Editor} editor @param {number} direction */
export function step(editor, direction) {
  editor.arrivals.admit(true);
  const none = editor.mode === "review" ? "Nothing is left to decide." : "No suggestion is open.";
  editor.stepping = Boolean(stepTo(editor, direction, isOpen, none));
}

/** Go to the suggestion after a thing or an offset, if there is one.
 * @param {Editor} editor @param {Thing | number} from */
export function goOn(editor, from) {
  const next = editor.graph.next(from, 1, isOpen);
  if (next) editor.focus(next.id);
  editor.stepping = Boolean(next);
}

/** Accept or reject a suggestion. By key, that goes on to the next one.
 * @param {Editor} editor @param {Thing} thing @param {boolean} accepted @param {boolean} byKey */
export function decide(editor, thing, accepted, byKey) {
  const worked = editor.edit((graph) =>
    accepted ? accept(graph, thing.item.id) : remove(graph, thing),
  );
  if (byKey && worked) goOn(editor, thing);
}

/** @param {Editor} editor @param {Label} label @param {string} chord */
export function rejectEverywhere(editor, label, chord) {
  let rejected = 0;
  if (!editor.edit((graph) => void (rejected = rejectPhrase(graph, label)))) return;
  toast(`Rejected ${count(rejected, "suggestion")} of these words.`);
  if (chord) goOn(editor, label);
}

/** @param {Editor} editor @param {Label} label */
export function takeNextBoundary(editor, label) {
  editor.edit((graph) => nextBoundary(graph, label));
}

/** In a review, those with a rival stay open. Returns whether it worked. @param {Editor} editor */
export function acceptRemaining(editor) {
  const { suggestions } = editor.graph;
  const inReview = suggestions instanceof Opinions;
  const open = editor.graph
    .undecided()
    .filter((item) => !inReview || isUnopposed(editor.graph, suggestions, item));
  const worked = editor.edit((graph) => acceptAll(graph, open));
  if (worked) toast(`Accepted ${count(open.length, inReview ? "annotation" : "suggestion")}.`);
  return worked;
}

/** By key, this goes on to the first that is left. @param {Editor} editor @param {string} chord */
export function acceptConfident(editor, chord) {
  let accepted = 0;
  if (!editor.edit((graph) => void (accepted = acceptAbove(graph, threshold())))) return;
  toast(`Accepted ${count(accepted, "suggestion")} at ${threshold()}% or more.`);
  if (chord) goOn(editor, 0);
}
