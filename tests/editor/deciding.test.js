import assert from "node:assert/strict";
import test from "node:test";

import { hint, Server, span, SUGGESTED, TEXT } from "./support.js";
import {
  accept,
  addLink,
  addSpan,
  remove,
  reshape,
  retype,
} from "../../static/editor/state/actions.js";
import {
  acceptAbove,
  nextBoundary,
  rejectPhrase,
  restore,
} from "../../static/editor/state/deciding.js";
import { rankedLinks, rankedTypes } from "../../static/editor/state/hints.js";
import { labelAll } from "../../static/editor/state/occurrences.js";
import { linkChoices } from "../../static/editor/state/schema.js";

const guess = (item, confidence = 0.8) => ({ ...item, origin: "suggested", model: 3, confidence });
const place = (words) => span("", words).fragments;

function open({ items = SUGGESTED, entries = [], text = TEXT, ...extras } = {}) {
  const session = new Server(entries, items, text).open(extras);
  const { graph } = session;
  return {
    session,
    graph,
    edit: (action, ...rest) => session.edit(() => action(graph, ...rest)),
    undecided: () =>
      graph
        .undecided()
        .map(({ id }) => id)
        .sort(),
    said: (id) => {
      const { kind, origin, type, fragments } = graph.own.get(id);
      return [origin ?? kind, type, fragments && graph.text.quote(fragments)]
        .filter(Boolean)
        .join(" ");
    },
  };
}

for (const [way, words, type] of [
  ["the same words with another type", "furnace", "Task"],
  ["more words of the same type", "the furnace", "Material"],
  ["words that cross it", "the furn", "Task"],
]) {
  test(`marking ${way} corrects a suggestion, whose links follow`, () => {
    const { graph, edit, said } = open();
    assert.equal(edit(addSpan, place(words), type), "furnace");
    assert.equal(said("furnace"), `corrected ${type} ${words}`);
    assert.deepEqual([graph.own.entries.size, graph.own.get("furnace").model], [1, 3]);
    assert.equal(graph.thing("uses").target, "furnace");
  });
}

test("of several suggestions that a span replaces, the closest is corrected", () => {
  const { edit, said } = open();
  edit(addSpan, place("nc and iron"), "Material");
  assert.deepEqual(
    [said("iron"), said("zinc")],
    ["corrected Material nc and iron", "rejection Material"],
  );
});

test("a suggestion of another type may lie inside, unless the gold never nests so", () => {
  for (const [nestings, stays] of [
    [undefined, true],
    [[["Task", "Material"]], true],
    [[["Material", "Task"]], false],
  ]) {
    const { edit, undecided } = open({ hints: { nestings } });
    edit(addSpan, place("cool the alloy"), "Task");
    assert.equal(undecided().includes("alloy"), stays);
  }
});

test("a link that the schema forbids after a correction waits until it is allowed again", () => {
  const { graph, edit, undecided } = open();
  edit(addSpan, place("alloy"), "Task");
  assert.ok(!undecided().includes("part"));
  edit(retype, graph.label("alloy"), "Material");
  assert.ok(undecided().includes("part"));
});

test("a suggestion gives way to a span only while that is over it", () => {
  const { graph, edit, undecided } = open({ entries: [span("mine", "and iron")] });
  assert.ok(!undecided().includes("iron"));
  edit(reshape, graph.label("mine"), place("and"));
  assert.ok(undecided().includes("iron") && undecided().includes("role:heat:Theme:iron"));
});

test("Label all corrects wrong suggestions, but not a likely longer phrase", () => {
  const at = (id, start, end, type, confidence) =>
    guess({ kind: "span", id, type, fragments: [[start, end]] }, confidence);
  const items = [
    at("task", 6, 10, "Task"),
    at("likely", 12, 22, "Material"),
    at("unlikely", 24, 31, "Material", 0.3),
  ];
  const { graph, edit, said, undecided } = open({ items, text: "zinc, zinc, zinc oxide, zinc is" });
  assert.equal(edit(labelAll, graph.label(edit(addSpan, [[0, 4]], "Material"))), 2);
  assert.deepEqual([said("task"), said("unlikely")], Array(2).fill("corrected Material zinc"));
  assert.deepEqual(undecided(), ["likely"]);
});

test("drawing a link corrects the one that was suggested between its ends", () => {
  const { graph, edit, said } = open({ items: SUGGESTED.filter(({ id }) => id !== "same") });
  edit(addLink, { name: "Uses", role: false, source: "alloy", target: "zinc" });
  assert.deepEqual([said("part"), graph.own.get("part").source], ["corrected Uses", "alloy"]);
  edit(addLink, { name: "Site", role: true, source: "heating", target: "iron" });
  assert.deepEqual(graph.own.get("heating").arguments, [["Site", "iron"]]);
  assert.equal(said("role:heat:Theme:iron"), "corrected Theme");
});

test("deleting an accepted role rejects it", () => {
  const { graph, edit, said } = open();
  edit(accept, "role:heat:Theme:zinc");
  assert.equal(said("role:heat:Theme:zinc"), "accepted Theme");
  edit(remove, graph.thing("heating Theme zinc"));
  assert.equal(said("role:heat:Theme:zinc"), "rejection Theme");
});

test("rejecting an event is one decision about the model", () => {
  const { graph, edit } = open();
  edit(remove, graph.label("heating"));
  const counted = [...graph.own.entries.values()].filter(({ model }) => model === 3);
  assert.deepEqual([graph.own.entries.size, counted.map(({ id }) => id)], [2, ["heat"]]);
});

test("the next-best boundaries come in order, with their types, and then the first again", () => {
  const spans = [
    hint("the alloy", "Material", 0.1),
    hint("alloy", "Material", 0.8),
    hint("cool the alloy", "Task", 0.2),
    hint("alloy in argon", "Material", 0.3),
  ];
  const { graph, edit, said } = open({ entries: [span("gas", "argon")], hints: { spans } });
  const next = () => said(edit(nextBoundary, graph.label("alloy")));
  assert.deepEqual(
    [next(), next(), next()],
    ["corrected Task cool the alloy", "corrected Material the alloy", "accepted Material alloy"],
  );
  edit(retype, graph.label("alloy"), "Action");
  next();
  assert.equal(said("alloy"), "corrected Action cool the alloy");
});

test("accepting by confidence is one step, and takes no link whose end is under it", () => {
  const confidences = { zinc: 0.796, iron: 0.5, alloy: 0.9, heat: 0.2, furnace: null };
  const items = SUGGESTED.map((item) =>
    guess(item, confidences[item.id] === undefined ? 0.95 : confidences[item.id]),
  );
  const { session, graph, edit } = open({ items });
  assert.equal(edit(acceptAbove, 80), 3);
  assert.deepEqual([...graph.own.entries.keys()].sort(), ["alloy", "note", "part", "zinc"]);
  assert.equal(session.done.length, 1);
});

test("rejecting a phrase takes its suggestions of any type, and leaves the person's own", () => {
  const at = (id, start, type) => ({ kind: "span", id, type, fragments: [[start, start + 5]] });
  const items = [
    guess(at("a", 0, "Task")),
    guess(at("b", 6, "Material")),
    guess(at("c", 18, "Task")),
  ];
  const { graph, edit, said, undecided } = open({
    items,
    entries: [at("mine", 12, "Task")],
    text: "Alloy alloy alloy argon",
  });
  assert.equal(edit(rejectPhrase, graph.label("a")), 2);
  assert.deepEqual([undecided(), said("mine")], [["c"], "span Task alloy"]);
});

test("a rejection is listed, and taking it back opens all that hung on it", () => {
  const { graph, edit, undecided } = open();
  const before = undecided();
  edit(accept, "heating");
  edit(remove, graph.thing("heating"));
  assert.deepEqual(
    graph.suggestions.rejected().map(({ id }) => id),
    ["heat"],
  );
  edit(restore, "heat");
  assert.deepEqual([undecided(), graph.own.entries.size], [before, 0]);
});

test("the model's best type comes first for a selection and for an arc", () => {
  const spans = [
    hint("cool", "Task", 0.1),
    hint("cool", "Action", 0.2),
    hint("cool the", "Material", 0.9),
  ];
  const links = [
    [...place("zinc")[0], "Material", ...place("iron")[0], "Material", "Same"],
    [...place("zinc")[0], "Task", ...place("and iron")[0], "Material", "Part-of"],
  ];
  const { graph, edit } = open({ hints: { spans, links } });
  const names = (types) => types.map(({ name }) => name);
  assert.deepEqual(names(rankedTypes(graph, place("cool")[0])), ["Action", "Task", "Material"]);
  assert.equal(rankedTypes(graph, place("then cool the")[0])[0].name, "Material");
  edit(addSpan, place("and iron"), "Material");
  assert.deepEqual(names(rankedLinks(graph, linkChoices(graph, "zinc", "iron"))), [
    "Same",
    "Uses",
    "Part-of",
  ]);
});

test("links for the person's own span are open until it goes or is linked otherwise", () => {
  const role = guess({ kind: "role", id: "new", type: "Site", source: "heating", target: "gas" });
  const links = { items: [role], replaced: ["uses"] };
  const { session, graph, edit, undecided } = open({ entries: [span("gas", "argon")], links });
  assert.ok(undecided().includes("new") && !undecided().includes("uses"));
  edit(accept, "new");
  assert.deepEqual(graph.own.get("heating").arguments, [["Site", "gas"]]);
  session.travel(-1);
  edit(remove, graph.thing("gas"));
  assert.ok(!undecided().includes("new"));
});

test("marking what is suggested rejects the model's other type for those words", () => {
  const { edit, said } = open({ items: [...SUGGESTED, guess(span("other", "zinc", "Task"))] });
  edit(addSpan, place("zinc"), "Material");
  assert.deepEqual([said("zinc"), said("other")], ["accepted Material zinc", "rejection Task"]);
});
