import assert from "node:assert/strict";
import test from "node:test";

import fc from "fast-check";

import { act, Server, span, steps, SUGGESTED } from "./support.js";
import { addLink, addSpan, remove, retype } from "../../static/editor/state/actions.js";
import { same } from "../../static/editor/state/entries.js";
import { linkChoices, problemOf } from "../../static/editor/state/schema.js";

function assertSameEntries(actual, expected) {
  assert.deepEqual([...actual.keys()].sort(), [...expected.keys()].sort());
  for (const [id, entry] of expected) assert.ok(same(actual.get(id), entry), id);
}

const link = (session, name, source, target) =>
  session.edit((graph) =>
    addLink(
      graph,
      linkChoices(graph, source, target).find((c) => c.name === name),
    ),
  );

async function saveAll(session, keepMine) {
  await session.outbox.send();
  if (session.clashes) session.settle(keepMine);
  await session.outbox.send();
  assert.deepEqual(session.outbox.queue, []);
}

test("any edits reach the server as shown, and can all be undone and redone", () =>
  fc.assert(
    fc.asyncProperty(steps(25), async (script) => {
      const server = new Server([], SUGGESTED);
      const session = server.open();
      const { own } = session.graph;
      for (const step of script) act(session, step);
      const edited = new Map(own.entries);
      assert.ok(
        [...edited.values()].every(({ kind, origin }) => kind !== "role" && origin !== "suggested"),
      );
      while (session.done.length) session.travel(-1);
      assert.equal(own.entries.size, 0);
      while (session.undone.length) session.travel(1);
      await session.outbox.send();
      assertSameEntries(own.entries, edited);
      assertSameEntries(server.set.entries, edited);
    }),
  ));

test("stepping visits each thing once, and as many suggestions as are counted", () =>
  fc.assert(
    fc.property(steps(15), (script) => {
      const session = new Server([], SUGGESTED).open();
      const { graph } = session;
      for (const step of script) act(session, step);
      const things = [...graph.walk(0)];
      const ids = things.map(({ id }) => id);
      assert.equal(new Set(ids).size, ids.length);
      assert.deepEqual(
        [...graph.walk(graph.text.points, -1)].map(({ id }) => id),
        ids.toReversed(),
      );
      assert.deepEqual(
        ids.map((id) => graph.thing(id).id),
        ids,
      );
      const open = new Set(things.filter(({ suggested }) => suggested).map(({ item }) => item.id));
      assert.deepEqual(open, new Set(graph.undecided().map(({ id }) => id)));
    }),
  ));

test("two tabs end in one state, however they edit and whoever wins", () =>
  fc.assert(
    fc.asyncProperty(
      steps(8),
      steps(6),
      steps(6),
      fc.boolean(),
      async (shared, left, right, keepMine) => {
        const server = new Server([], SUGGESTED);
        const first = server.open();
        for (const step of shared) act(first, step);
        await saveAll(first);
        const second = server.open();
        for (const step of left) act(first, step);
        await saveAll(first);
        for (const step of [...right, [0, 0, 12, 1]]) act(second, step);
        const edited = second.outbox.queue.length;
        await saveAll(second, keepMine);
        if (edited) assertSameEntries(second.graph.own.entries, server.set.entries);
      },
    ),
  ));

test("roles added to one event in two tabs are merged with no question", async () => {
  const event = { kind: "event", id: "E", type: "Action", trigger: "T" };
  const server = new Server([
    span("T", "Heat", "Action"),
    event,
    span("zinc", "zinc"),
    span("iron", "iron"),
  ]);
  const [first, second] = [server.open(), server.open()];
  link(first, "Theme", "E", "zinc");
  link(second, "Theme", "E", "iron");
  await first.outbox.send();
  await second.outbox.send();
  assert.equal(second.clashes, null);
  assert.deepEqual(server.set.get("E").arguments, [
    ["Theme", "zinc"],
    ["Theme2", "iron"],
  ]);
});

for (const keepMine of [true, false]) {
  test(`a link to a span that another tab deleted ${keepMine ? "restores it" : "is dropped"}`, async () => {
    const server = new Server([span("zinc", "zinc"), span("iron", "iron")]);
    const [first, second] = [server.open(), server.open()];
    first.edit((graph) => remove(graph, graph.thing("iron")));
    await first.outbox.send();
    const relation = link(second, "Uses", "zinc", "iron");
    const unrelated = second.edit((graph) => addSpan(graph, [[0, 4]], "Task"));
    await saveAll(second, keepMine);
    const expected = ["zinc", unrelated, ...(keepMine ? ["iron", relation] : [])];
    assert.deepEqual(new Set(server.set.entries.keys()), new Set(expected));
  });
}

test("links follow a span that becomes an event, and come back", () => {
  const session = new Server([span("T", "Heat", "Task"), span("zinc", "zinc")]).open();
  const { own } = session.graph;
  const relation = link(session, "Uses", "T", "zinc");
  const event = session.edit((graph) => retype(graph, graph.thing("T"), "Action"));
  assert.deepEqual([own.get(event).trigger, own.get(relation).source], ["T", event]);
  session.edit((graph) => retype(graph, graph.thing(event), "Material"));
  assert.deepEqual([own.get(event), own.get(relation).source], [null, "T"]);
});

test("equivalence sets join, and split where a link is deleted", () => {
  const words = ["zinc", "iron", "furnace", "alloy"];
  const session = new Server(words.map((word) => span(word, word))).open();
  const sets = () =>
    [...session.graph.own.entries.values()].flatMap(({ members }) =>
      members ? [members.toSorted()] : [],
    );
  link(session, "Same", "zinc", "iron");
  link(session, "Same", "alloy", "furnace");
  const middle = link(session, "Same", "iron", "furnace");
  assert.deepEqual(sets(), [words.toSorted()]);
  session.edit((graph) => remove(graph, graph.thing(middle)));
  assert.deepEqual(sets(), [
    ["iron", "zinc"],
    ["alloy", "furnace"],
  ]);
});

test("only what the schema allows is offered, and what breaks it is flagged", () => {
  const event = {
    kind: "event",
    id: "E",
    type: "Action",
    trigger: "T",
    arguments: [["Site", "zinc"]],
  };
  const wrong = { kind: "relation", id: "R", type: "Part-of", source: "E", target: "zinc" };
  const { graph } = new Server([
    span("T", "Heat", "Action"),
    event,
    span("zinc", "zinc"),
    wrong,
  ]).open();
  assert.deepEqual(
    linkChoices(graph, "E", "zinc").map(({ name }) => name),
    ["Theme", "Uses", "Same"],
  );
  assert.match(
    problemOf(graph, graph.thing("R")),
    /does not allow Part-of from Action to Material/,
  );
  assert.equal(problemOf(graph, graph.thing("E Site zinc")), "");
});

test("a span is flagged where it overlaps another in a way that no rule allows", () => {
  const { graph } = new Server([
    span("task", "zinc and iron", "Task"),
    span("allowed", "zinc"),
    span("nested", "iron", "Task"),
    span("touching", " in the"),
    span("left", "cool the"),
    span("right", "the alloy"),
    span("trigger", "argon", "Action"),
    { kind: "event", id: "E", type: "Action", trigger: "trigger" },
    span("gas", "argon"),
  ]).open();
  const flagged = () => [...graph.walk(0)].filter((t) => problemOf(graph, t)).map(({ id }) => id);
  assert.deepEqual(flagged(), []);
  const overlaps = [{ ends: { sources: ["Material"], targets: ["Task"] }, ways: ["contain"] }];
  graph.schema = Object.assign(Object.create(graph.schema), { overlaps });
  assert.deepEqual(flagged(), ["nested", "left", "right"]);
});
