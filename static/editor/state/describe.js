// Things in words, for the drawing, the list, tooltips and screen readers.
/** @import { Graph } from "./graph.js" */
/** @import { Detail, Thing } from "./types.js" */
import { compareSpans, referencesOf } from "./entries.js";
import { Opinions } from "./opinions.js";
import { isSymmetric, plainType, titleOf, typeOf } from "./schema.js";
import { shorten } from "./text.js";

/** @param {number} number @param {string} noun */
export function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** An event's label stands for its trigger: each role is decided apart. @param {Thing} thing */
export function confidenceOf({ kind, item, span }) {
  const confidence = (kind === "label" ? span.confidence : null) ?? item.confidence;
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

/**
 * The rejected suggestions, in reading order. They are not things: nothing draws or focuses them.
 * @param {Graph} graph
 */
export function rejectionsOf(graph) {
  const { schema, text } = graph;
  const described = graph.suggestions.rejected().map((item) => {
    const spans = item.kind === "span" ? [item] : referencesOf(item).map((id) => graph.spanOf(id));
    const isLabel = item.kind === "span" || item.kind === "event";
    const types = isLabel ? schema.spans : item.kind === "role" ? schema.roles : schema.relations;
    const words = spans.map(({ fragments }) => shorten(text.quote(fragments), 40)).join(" → ");
    return {
      id: item.id,
      span: spans[0],
      isLabel,
      type: types.get(item.type) ?? plainType(item.type),
      words,
    };
  });
  return described.sort((a, b) => compareSpans(a.span, b.span));
}

/** @param {Graph} graph @param {Thing} thing */
export function nameOf(graph, thing) {
  return thing.kind === "detail" ? thing.item.kind : titleOf(typeOf(graph, thing));
}

/** In a review, who says a thing. Otherwise "". @param {Graph} graph @param {Thing} thing */
export function sayersOf({ suggestions }, thing) {
  return suggestions instanceof Opinions ? suggestions.sayers(thing).join(", ") : "";
}

/** @param {Graph} graph @param {Thing} thing */
export function originOf(graph, thing) {
  const { item, suggested } = thing;
  if (graph.suggestions instanceof Opinions) {
    const sayers = sayersOf(graph, thing);
    return sayers ? `By ${sayers}` : "By a reviewer, or from the gold";
  }
  const from = item.model ? `model ${item.model}` : "a suggestion";
  if (suggested) {
    const known = confidenceOf(thing) ? "earlier labels" : "the term list";
    const by = item.model ? from : item.origin === "suggested" ? known : "an import";
    return [`Suggested by ${by}`, confidenceOf(thing)].filter(Boolean).join(", ");
  }
  if (item.origin === "corrected") return `Corrected from ${from}`;
  if (item.origin?.endsWith("accepted")) return `Accepted from ${from}`;
  return item.origin === "imported" ? "Imported" : "By hand";
}
