import assert from "node:assert/strict";
import { test } from "node:test";

import { Annotator } from "../../benchmarks/effort/annotator.js";
import { AnnotationSet } from "../../static/editor/state/entries.js";
import { Graph } from "../../static/editor/state/graph.js";
import { Suggestions } from "../../static/editor/state/suggestions.js";
import { DocumentText } from "../../static/editor/state/text.js";
import { schema, span, TEXT } from "./support.js";

const [zinc, iron, alloy] = ["zinc", "iron", "alloy"].map((word) => span(word, word));
const cooling = span("cooling", "cool the alloy", "Task");
const GOLD = {
  spans: [zinc, iron, cooling, alloy],
  links: [{ type: "Part-of", source: zinc, target: alloy, symmetric: false }],
};

async function annotated(gold, suggested = [], text = TEXT) {
  const graph = new Graph(new DocumentText(text), schema, new AnnotationSet([]));
  const items = suggested.map((item) => ({ ...item, origin: "suggested", confidence: 0.6 }));
  graph.suggestions = new Suggestions(items, graph.own, schema);
  const desk = { graph, edit: (change) => change(graph), settle: async () => {} };
  const annotator = new Annotator(desk, gold, "");
  await annotator.annotate();
  const made = [...graph.walk(0)].map(({ type, span }) => `${type} ${span.fragments}`);
  return { actions: annotator.actions, read: annotator.read.size, made };
}

test("by hand, a span is a drag, a type one pin, and a link a drag and a key", async () => {
  const { actions, made } = await annotated(GOLD);
  assert.deepEqual(actions, { scrolling: 0, spans: 6, links: 2, rejecting: 0, finishing: 1 });
  assert.equal(made.length, 5);
});

test("only missing and spurious marks cost actions, and the result is the same", async () => {
  const part = { kind: "relation", id: "part", type: "Part-of", source: "zinc", target: "alloy" };
  const wrong = [span("wide", "and iron"), span("spurious", "argon")];
  const { actions, read, made } = await annotated(GOLD, [zinc, alloy, cooling, part, ...wrong]);
  assert.deepEqual(actions, { scrolling: 0, spans: 2, links: 0, rejecting: 1, finishing: 1 });
  assert.equal(read, 6);
  assert.deepEqual(made, (await annotated(GOLD)).made);
});

test("Label all is used where it is right, and each further screen is a scroll", async () => {
  const lines = Array.from({ length: 25 }, (_, line) => [[5 * line, 5 * line + 4]]);
  const spans = lines.map((fragments) => ({ type: "Material", fragments }));
  const costOf = async (own) => await annotated({ spans: own, links: [] }, [], "zinc\n".repeat(25));
  const [all, most] = [await costOf(spans), await costOf(spans.slice(1))];
  assert.deepEqual([all.actions.spans, all.actions.scrolling, most.actions.spans], [3, 2, 25]);
});
