// Deciding suggestions in other ways than one by one. Each edit runs inside `Session.edit`.
/** @import { Graph } from "./graph.js" */
/** @import { Item, Label } from "./types.js" */
import { acceptAll, remove, reshape, retype } from "./actions.js";
import { isDetail, isEventOn, referencesOf, sameSpan } from "./entries.js";
import { boundariesOf } from "./hints.js";

/** In percent, as labels show confidences. */
export const DEFAULT_THRESHOLD = 80;

/**
 * The lowest confidence, in percent, among all that accepting a suggestion would accept; -1 if
 * one has none. An event stands for its trigger, as on its label.
 * @param {Graph} graph @param {Item} item
 */
export function certaintyOf(graph, item) {
  const ends = referencesOf(item)
    .map((id) => graph.spanOf(id))
    .filter(({ id }) => !graph.own.item(id));
  const parts = item.kind === "event" && ends.length ? ends : [item, ...ends];
  return Math.min(...parts.map(({ confidence }) => Math.round((confidence ?? -0.01) * 100)));
}

/** Accept what has at least this confidence, and return how many. @param {Graph} graph */
export function acceptAbove(graph, threshold = DEFAULT_THRESHOLD) {
  const sure = graph.undecided().filter((item) => certaintyOf(graph, item) >= threshold);
  acceptAll(graph, sure);
  return sure.length;
}

/**
 * Give a suggested span the model's next-best boundary, and after the last its first again. It
 * takes the type that the model gives those words, unless the person has chosen another.
 * @param {Graph} graph @param {Label} label
 */
export function nextBoundary(graph, label) {
  const options = boundariesOf(graph, label);
  if (options.length < 2) return label.id;
  const { span } = label;
  const at = options.findIndex(([start, end]) => String([start, end]) === String(span.fragments));
  const [start, end, type] = options[(at + 1) % options.length];
  const chosen = span.type !== options[Math.max(at, 0)][2];
  const moved = graph.label(reshape(graph, label, [[start, end]]));
  const id = retype(graph, moved, chosen ? span.type : type);
  const [now, first] = [graph.spanOf(id), graph.suggestions.all.item(span.id)];
  if (first?.kind === "span" && sameSpan(first, now)) graph.own.put({ ...now, origin: "accepted" });
  return id;
}

/** Reject each open suggestion on a label's phrase, of any type, and return how many.
 * @param {Graph} graph @param {Label} label */
export function rejectPhrase(graph, label) {
  const open = graph
    .spansOnPhrase(label.span)
    .flatMap((span) => graph.labelsOn(span).filter(({ suggested }) => suggested));
  for (const { id } of open) if (graph.item(id)) remove(graph, graph.label(id));
  return open.length;
}

/** Take back a rejection, so that the suggestion is open again. @param {Graph} graph @param {string} id */
export function restore(graph, id) {
  const { own, suggestions } = graph;
  if (own.get(id)?.kind !== "rejection") return;
  own.set(id, null);
  for (const part of suggestions.all.referrers(id))
    if (isEventOn(part, id) || isDetail(part)) restore(graph, part.id);
}
