// What the model thought likely beyond its suggestions. It comes with them, so nothing waits for it.
/** @import { Graph } from "./graph.js" */
/** @import { Extent, Label, LinkChoice, SpanHint } from "./types.js" */
import { extentOf, sharedPart } from "./entries.js";

/** @param {Graph} graph @param {Extent} extent */
function candidatesAt({ suggestions, schema }, extent) {
  return (suggestions.hints.spans ?? []).filter(
    ([start, end, type]) => start < extent[1] && extent[0] < end && schema.spans.has(type),
  );
}

/**
 * The span types for some text, likeliest first: by what the model says of exactly these words,
 * then of words that overlap them, then of the same phrase elsewhere.
 * @param {Graph} graph @param {Extent} extent in code points
 */
export function rankedTypes(graph, extent) {
  const { text, suggestions, schema } = graph;
  /** @type {Map<string, number>} */
  const scores = new Map();
  /** @param {string} type @param {number} score */
  const add = (type, score) => scores.set(type, (scores.get(type) ?? 0) + score);
  for (const [start, end, type, confidence] of candidatesAt(graph, extent)) {
    const share = sharedPart([start, end], extent);
    add(type, share < 1 ? share * confidence : 100 * (1 + confidence));
  }
  // Known phrases and imports come with no hints.
  for (const span of scores.size ? [] : suggestions.all.spansAt(extent))
    add(span.type, sharedPart(extentOf(span), extent));
  const phrase = text.quote([extent]).toLowerCase();
  for (const [start, end, type, confidence] of suggestions.hints.spans ?? []) {
    if (
      end - start === extent[1] - extent[0] &&
      text.quote([[start, end]]).toLowerCase() === phrase
    )
      add(type, confidence / 1000);
  }
  return schema.offered.sort((a, b) => (scores.get(b.name) ?? 0) - (scores.get(a.name) ?? 0));
}

/**
 * The choices for a link, with the model's best type first: for the nearest pair of spans with
 * these types or, with none near, what it mostly gives such pairs in this document.
 * @param {Graph} graph @param {LinkChoice[]} choices all from one label to one other
 */
export function rankedLinks(graph, choices) {
  if (!choices.length) return choices;
  const [from, to] = [choices[0].source, choices[0].target].map((id) => graph.spanOf(id));
  /** @type {Map<string, number>} */
  const votes = new Map();
  let [best, nearest] = ["", 0];
  for (const [a, b, source, c, d, target, type] of graph.suggestions.linkHints) {
    if (source !== from.type || target !== to.type) continue;
    votes.set(type, (votes.get(type) ?? 0) + 1);
    const fit = sharedPart([a, b], extentOf(from)) * sharedPart([c, d], extentOf(to));
    // Of equal fits the later wins, and those for the person's own spans come last.
    if (fit && fit >= nearest) [best, nearest] = [type, fit];
  }
  votes.set(best, Number.MAX_SAFE_INTEGER);
  return choices.toSorted((a, b) => (votes.get(b.name) ?? 0) - (votes.get(a.name) ?? 0));
}

/**
 * The boundaries that the model weighed for a suggested span, each with its best type: its own
 * first, then the others from the likeliest down. Those that another span rules out are left out.
 * @param {Graph} graph @param {Label} label @returns {SpanHint[]}
 */
export function boundariesOf(graph, { span }) {
  const { suggestions, own } = graph;
  const first = suggestions.all.item(span.id);
  if (first?.kind !== "span" || first.fragments.length > 1 || span.fragments.length > 1) return [];
  const [extent] = first.fragments;
  /** @type {Map<string, SpanHint>} */
  const found = new Map([[String(extent), [...extent, first.type, Infinity]]]);
  for (const hint of candidatesAt(graph, extent).sort((a, b) => b[3] - a[3])) {
    const [start, end, type, confidence] = hint;
    const known = found.get(String([start, end]));
    /** @type {Extent[]} */
    const fragments = [[start, end]];
    const taken =
      own
        .spansAt([start, end])
        .some((o) => o.id !== span.id && suggestions.replaces({ ...span, type, fragments }, o)) ||
      suggestions.all.spansAt([start, end]).some((o) => String(o.fragments) === String(fragments));
    if (known) known[3] += confidence;
    else if (!taken) found.set(String(fragments), [...hint]);
  }
  return [...found.values()].sort((a, b) => b[3] - a[3]);
}
