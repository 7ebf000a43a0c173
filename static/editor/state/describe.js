// Things in words, for the drawing, the list, tooltips and screen readers.
/** @import { Graph } from "./graph.js" */
/** @import { Detail, Item, Thing } from "./types.js" */
import { isSymmetric, titleOf, typeOf } from "./schema.js";
import { shorten } from "./text.js";

/** @param {number} number @param {string} noun */
export function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {Item} item */
export function confidenceOf({ confidence }) {
  return typeof confidence === "number" ? `${Math.round(confidence * 100)}%` : "";
}

/** @param {Graph} graph @param {string} id */
export function quoteOf(graph, id, most = 80) {
  return shorten(graph.text.quote(graph.spanOf(id).fragments), most);
}

/** @param {Detail} detail */
export function detailText(detail) {
  if (detail.kind === "note") return detail.text;
  if (detail.kind === "reference")
    return `${detail.database}:${detail.key} ${detail.text ?? ""}`.trim();
  return detail.value ? `${detail.type}: ${detail.value}` : detail.type;
}

/** The words that a thing is about. @param {Graph} graph @param {Thing} thing */
export function wordsOf(graph, thing) {
  if (thing.kind === "label") return quoteOf(graph, thing.id);
  if (thing.kind === "detail") return `${detailText(thing.item)}, on ${quoteOf(graph, thing.id)}`;
  const arrow = isSymmetric(graph, thing) ? "↔" : "→";
  return `${quoteOf(graph, thing.source, 40)} ${arrow} ${quoteOf(graph, thing.target, 40)}`;
}

/** @param {Graph} graph @param {Thing} thing */
export function nameOf(graph, thing) {
  return thing.kind === "detail" ? thing.item.kind : titleOf(typeOf(graph, thing));
}

/** @param {Thing} thing */
export function originOf({ item, suggested }) {
  const from = item.model ? `model ${item.model}` : "an import";
  if (suggested) return [`Suggested by ${from}`, confidenceOf(item)].filter(Boolean).join(", ");
  if (item.origin === "corrected") return `Corrected from ${from}`;
  if (item.origin?.endsWith("accepted")) return `Accepted from ${from}`;
  return item.origin === "imported" ? "Imported" : "By hand";
}
