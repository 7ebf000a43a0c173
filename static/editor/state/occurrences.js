// Edits to every occurrence of a phrase. Each runs inside `Session.edit`, and returns how many.
/** @import { Graph } from "./graph.js" */
/** @import { Label } from "./types.js" */
import { addSpan, remove } from "./actions.js";

/** @param {Graph} graph @param {Label} label */
export function labelAll(graph, label) {
  let added = 0;
  for (const [from, to] of graph.occurrencesOf(label.span)) {
    // The phrase may be part of a longer one that has this type, or more likely than not has.
    const covered = graph.spansAt([from, to]).some(({ id, type, fragments, confidence }) =>
      fragments.some(([start, end]) => {
        if (type !== label.type || from < start || end < to) return false;
        return graph.own.item(id) || (end - start > to - from && (confidence ?? 1) > 0.5);
      }),
    );
    if (covered) continue;
    addSpan(graph, [[from, to]], label.type);
    added++;
  }
  return added;
}

/** @param {Graph} graph @param {Label} label */
export function removeAll(graph, label) {
  const spans = graph.spansOnPhrase(label.span).filter(({ type }) => type === label.type);
  for (const span of spans)
    if (graph.item(span.id)) for (const each of graph.labelsOn(span)) remove(graph, each);
  return spans.length;
}
