import assert from "node:assert/strict";
import test from "node:test";

import { Server, span, SUGGESTED } from "./support.js";
import {
  accept,
  acceptAll,
  addSpan,
  relink,
  remove,
  reshape,
  retype,
} from "../../static/editor/state/actions.js";
import { Suggestions } from "../../static/editor/state/suggestions.js";

function open(entries = []) {
  const session = new Server(entries, SUGGESTED).open();
  const { graph } = session;
  return {
    session,
    graph,
    undecided: () => graph.undecided().map(({ id }) => id),
    decisions: () =>
      Object.fromEntries(
        [...graph.own.entries].map(([id, { origin, kind }]) => [id, origin ?? kind]),
      ),
  };
}

test("a relation is accepted with its ends and its note in one step", () => {
  const { session, graph, decisions } = open();
  session.edit(() => accept(graph, "part"));
  assert.deepEqual(decisions(), {
    zinc: "accepted",
    alloy: "accepted",
    part: "accepted",
    note: "accepted",
  });
  assert.deepEqual([graph.own.get("part").model, graph.own.get("part").confidence], [3, 0.8]);
  assert.equal(session.done.length, 1);
});

test("a change makes a suggestion corrected, before or after it is accepted", () => {
  const { session, graph, decisions } = open();
  session.edit(() => retype(graph, graph.thing("zinc"), "Task"));
  session.edit(() => accept(graph, "iron"));
  session.edit(() => reshape(graph, graph.thing("iron"), [[10, 18]]));
  assert.deepEqual(decisions(), { zinc: "corrected", iron: "corrected" });
});

test("a suggested relation corrected to an equivalence keeps its id", () => {
  const { session, graph } = open();
  session.edit(() =>
    relink(graph, graph.thing("uses"), {
      name: "Same",
      role: false,
      source: "heating",
      target: "furnace",
    }),
  );
  const { kind, origin, model } = graph.own.get("uses");
  assert.deepEqual([kind, origin, model], ["equivalence", "corrected", 3]);
});

test("rejecting a span withdraws the links that need it", () => {
  const { session, graph, undecided, decisions } = open();
  session.edit(() => remove(graph, graph.thing("zinc")));
  assert.deepEqual(decisions(), { zinc: "rejection" });
  assert.deepEqual(undecided().sort(), [
    "alloy",
    "furnace",
    "heating",
    "iron",
    "role:heat:Theme:iron",
    "same",
    "uses",
  ]);
  assert.deepEqual(graph.item("same").members, ["iron", "alloy"]);
});

test("a suggested link moves onto the person's identical span", () => {
  const { session, graph, undecided } = open([span("mine", "zinc")]);
  assert.ok(!undecided().includes("zinc"));
  session.edit(() => accept(graph, "part"));
  assert.equal(graph.own.get("part").source, "mine");
  assert.equal(graph.own.get("zinc"), null);
});

test("deleting an item does not bring back the suggestion that says the same", () => {
  const { session, graph, undecided } = open([span("mine", "zinc")]);
  session.edit(() => remove(graph, graph.thing("mine")));
  session.edit(() => accept(graph, "role:heat:Theme:iron"));
  session.edit(() => remove(graph, graph.thing("heating Theme iron")));
  assert.deepEqual(undecided().sort(), ["alloy", "furnace", "same", "uses"]);
});

test("a rejected role stays rejected when a new model's event has another id", () => {
  const { session, graph, undecided } = open();
  session.edit(() => accept(graph, "heating"));
  session.edit(() => remove(graph, graph.thing("role:heat:Theme:zinc")));
  const event = {
    kind: "event",
    id: "new",
    type: "Action",
    trigger: "heat",
    arguments: [
      ["Theme", "zinc"],
      ["Site", "furnace"],
    ],
  };
  graph.suggestions = new Suggestions([...SUGGESTED.slice(0, 4), event], graph.own, graph.schema);
  assert.deepEqual(undecided().sort(), ["furnace", "iron", "role:heat:Site:furnace", "zinc"]);
  assert.equal(graph.item("role:heat:Site:furnace").source, "heating");
});

test("drawing what is suggested accepts it", () => {
  const { session, graph, decisions } = open();
  session.edit(() => addSpan(graph, span("", "iron").fragments, "Material"));
  assert.deepEqual(decisions(), { iron: "accepted" });
});

test("accepting all gives exactly the suggested items", () => {
  const { session, graph, undecided } = open();
  session.edit(() => acceptAll(graph, graph.undecided()));
  assert.deepEqual(undecided(), []);
  const [approvals, items] = [true, false].map((wanted) =>
    [...graph.own.entries].filter(([, { kind }]) => (kind === "approval") === wanted),
  );
  assert.deepEqual(
    approvals.map(([id, { origin, model }]) => [id, origin, model]),
    ["zinc", "iron"].map((end) => [`role:heat:Theme:${end}`, "bulk-accepted", 3]),
  );
  assert.deepEqual(
    new Map(items),
    new Map(SUGGESTED.map((item) => [item.id, { ...item, origin: "bulk-accepted" }])),
  );
});
