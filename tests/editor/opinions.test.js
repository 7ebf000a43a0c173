import assert from "node:assert/strict";
import { test } from "node:test";

import fc from "fast-check";

import { accept, addSpan, remove, retype } from "../../static/editor/state/actions.js";
import { differenceOf, isUnopposed, rivalsOf } from "../../static/editor/state/opinions.js";
import { act, Server, span, steps } from "./support.js";

const uses = (id, source, target, type = "Uses") => ({
  kind: "relation",
  id,
  type,
  source,
  target,
});
const event = (id, trigger) => ({ kind: "event", id, type: "Action", trigger });
const role = (source, type, target) => ({
  kind: "role",
  id: `role:${source}:${type}:${target}`,
  type,
  source,
  target,
});
const phase = (id, target, value) => ({ kind: "attribute", id, type: "Phase", target, value });

/** Each offer comes with the initials of those who say it. What all say, and needs nothing open, is merged. */
function review(offers, merged = []) {
  const said = Object.fromEntries(offers.map(([item, names]) => [item.id, [...names]]));
  const items = offers.map(([item]) => ({ ...item, origin: "imported" }));
  const session = new Server(merged, items).open({ people: ["a", "b", "c"], said });
  const { graph } = session;
  return {
    session,
    graph,
    open: () =>
      graph
        .undecided()
        .map(({ id }) => id)
        .sort(),
    pick: (id) => session.edit(() => accept(graph, id)),
    difference: (id) =>
      differenceOf(graph.thing(id), rivalsOf(graph, graph.suggestions, graph.thing(id)), false),
  };
}

const iron = span("iron", "iron");
const agreed = (item) => ({ ...item, origin: "agreed" });
const OFFERS = [
  [iron, "abc"],
  [span("zinc", "zinc"), "a"],
  [span("zinc-task", "zinc", "Task"), "b"],
  [span("furnace", "furnace"), "ab"],
  [span("the-furnace", "the furnace"), "c"],
  [span("alloy", "alloy"), "a"],
  [span("in-argon", "alloy in argon", "Task"), "a"],
  [uses("by-a", "zinc", "iron"), "a"],
  [uses("by-b", "zinc-task", "iron"), "b"],
  [uses("far", "the-furnace", "iron"), "c"],
  [span("heat", "Heat", "Action"), "ab"],
  [event("heating", "heat"), "ab"],
  [span("heat-c", "Heat zinc", "Action"), "c"],
  [event("heating-c", "heat-c"), "c"],
  [role("heating", "Theme", "iron"), "a"],
  [role("heating", "Site", "iron"), "b"],
  [role("heating-c", "Theme", "iron"), "c"],
  [phase("solid", "furnace", "solid"), "a"],
  [phase("gas", "furnace", "gas"), "b"],
];
const start = () => review(OFFERS, [agreed(iron)]);

test("a difference is named, and what one person nests does not compete", () => {
  const { difference } = review(OFFERS.slice(0, 7), [agreed(iron)]);
  assert.deepEqual(["zinc", "furnace", "alloy"].map(difference), [
    "Type differs",
    "Boundary differs",
    "Presence differs",
  ]);
});

test("picking one turns down its rivals in one undoable step", () => {
  const { session, open, pick } = start();
  const before = open();
  pick("zinc");
  assert(!open().includes("zinc-task"));
  session.travel(-1);
  assert.deepEqual(open(), before);
});

test("the links of a rival move to the span that was picked, and count once", () => {
  const { graph, open, pick } = start();
  pick("zinc");
  pick("furnace");
  assert.deepEqual(
    open().filter((id) => id.startsWith("by-")),
    ["by-a"],
  );
  assert.deepEqual(graph.suggestions.sayers(graph.thing("by-a")), ["a", "b"]);
  pick("far");
  assert.equal(graph.own.item("far").source, "furnace");
});

test("rejecting a link that two drew rejects it for both", () => {
  const { session, graph, open, pick } = start();
  pick("zinc");
  session.edit(() => remove(graph, graph.thing("by-a")));
  assert(!open().some((id) => id.startsWith("by-")));
});

test("roles compete by their ends, also those of an event that lost", () => {
  const { graph, open, pick, difference } = start();
  pick("heating");
  const theme = "role:heating-c:Theme:iron";
  assert.deepEqual(graph.suggestions.sayers(graph.thing(theme)), ["a", "c"]);
  assert.equal(difference(theme), "Type differs");
  pick(theme);
  assert.deepEqual(graph.own.item("heating").arguments, [["Theme", "iron"]]);
  assert(!open().some((id) => id.startsWith("role:")));
});

test("values of an attribute are decided apart from their span", () => {
  const { graph, open, pick, difference } = start();
  pick("furnace");
  assert.equal(difference("gas"), "Value differs");
  pick("gas");
  assert(!open().includes("solid") && !graph.own.item("solid"));
});

test("the reviewer's own answer settles the place", () => {
  for (const write of [
    (graph) => retype(graph, graph.label("furnace"), "Task"),
    (graph) => addSpan(graph, span("", "in the furnace").fragments, "Material"),
  ]) {
    const { session, graph, open } = start();
    session.edit(write);
    assert(!open().some((id) => id.endsWith("furnace")));
    assert.equal(graph.own.spansAt(span("", "furnace").fragments[0]).length, 1);
  }
});

test("picking what all now say replaces a kept decision, and takes over its links", () => {
  const kept = { ...span("old", "zinc"), origin: "accepted" };
  const offers = [
    [iron, "abc"],
    [span("new", "zinc", "Task"), "abc"],
  ];
  const { graph, pick } = review(offers, [agreed(iron), kept, uses("mine", "old", "iron")]);
  pick("new");
  assert.deepEqual([graph.own.item("old"), graph.own.item("mine").source], [null, "new"]);
});

test("any run of a reviewer's edits can be shown, and undone to the start", () => {
  fc.assert(
    fc.property(steps(20), (made) => {
      const { session, graph, open } = start();
      const before = open();
      for (const step of made) {
        act(session, step);
        for (const thing of graph.walk(0)) rivalsOf(graph, graph.suggestions, thing);
      }
      while (session.done.length) session.travel(-1);
      assert.deepEqual(open(), before);
    }),
  );
});

test("an offer is unopposed only if its ends are too", () => {
  const { graph } = review(OFFERS.slice(0, 10), [agreed(iron)]);
  const free = graph.undecided().filter((item) => isUnopposed(graph, graph.suggestions, item));
  assert.deepEqual(free.map(({ id }) => id).sort(), ["alloy", "in-argon"]);
});

test("deleting the middle of an equivalence keeps the rest together", () => {
  const same = (...members) => ({
    kind: "equivalence",
    id: String(members),
    type: "Same",
    members,
  });
  const items = [
    span("zinc", "zinc"),
    iron,
    span("alloy", "alloy"),
    same("zinc", "iron"),
    same("iron", "alloy"),
  ];
  const { session, graph } = review(
    items.map((item) => [item, "abc"]),
    items.map(agreed),
  );
  session.edit(() => remove(graph, graph.thing("iron")));
  assert.deepEqual(
    graph.own.referrers("zinc").map(({ members }) => members.toSorted()),
    [["alloy", "zinc"]],
  );
});
