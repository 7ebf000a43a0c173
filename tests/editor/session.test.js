import assert from "node:assert/strict";
import test from "node:test";

import { schema, Server, span } from "./support.js";
import { Session } from "../../static/editor/state/session.js";

test("earlier labels stay while the first model reads the document", async () => {
  const answer = (state, model, ...words) => ({
    state,
    message: "",
    model,
    items: words.map((word) => ({ ...span(word, word), origin: "suggested", model })),
  });
  const answers = [answer("waiting", null), answer("ready", 1, "iron")];
  const data = { ...new Server().open().data, suggestions: answer("waiting", null, "zinc") };
  const session = new Session(
    data,
    schema,
    { user: 1, request: async () => answers.shift() },
    () => {},
  );
  for (const expected of ["zinc", "iron"]) {
    await session.pollSuggestions();
    session.swapSuggestions();
    assert.deepEqual([...session.graph.suggestions.all.entries.keys()], [expected]);
  }
});
