import assert from "node:assert/strict";
import test from "node:test";

import { schema, Server, span } from "./support.js";
import { addSpan } from "../../static/editor/state/actions.js";
import { Library } from "../../static/editor/state/library.js";

test("undo works in a document that has left memory and been fetched again", async () => {
  const server = new Server();
  const request = async (id, action, data) =>
    action ? server.request(id, action, data) : { ...server.open().data, id };
  const library = new Library(schema, { user: 1, request }, () => {});
  const first = await library.load(1);
  first.edit((graph) => addSpan(graph, span("", "iron").fragments, "Material"));
  await first.outbox.send();
  for (let id = 2; id < 50; id++) await library.prepare(await library.load(id));

  const again = await library.load(1);
  assert.notEqual(again, first);
  assert.equal(server.saved.entries.length, 1);
  again.travel(-1);
  await again.outbox.send();
  assert.deepEqual(server.saved.entries, []);
});
