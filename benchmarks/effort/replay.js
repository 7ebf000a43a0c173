// Annotates documents on a running site, and the same ones by hand with no site. It reads its order
// as JSON from standard input, and writes a line of JSON for each document.
/** @import { SchemaData } from "../../static/editor/state/types.js" */
/** @import { Desk, Gold } from "./annotator.js" */
import { json } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";

import { Api, ApiError } from "../../static/editor/state/api.js";
import { AnnotationSet } from "../../static/editor/state/entries.js";
import { Graph } from "../../static/editor/state/graph.js";
import { Schema } from "../../static/editor/state/schema.js";
import { Session } from "../../static/editor/state/session.js";
import { Annotator } from "./annotator.js";

const order = /** @type {{url: string, cookies: Record<string, string>, schema: SchemaData,
  documents: {id: number, gold: Gold}[]}} */ (await json(process.stdin));

/** What a browser would add to the editor's requests: the site's address and its cookies. */
class SiteApi extends Api {
  /** @type {Api["request"]} */
  async request(id, action, data, query = "") {
    const cookies = Object.entries(order.cookies).map((pair) => pair.join("="));
    const path = `/api/v1/documents/${id}/${action ? `${action}/` : ""}${query}`;
    const response = await fetch(order.url + path, {
      method: data ? "POST" : "GET",
      body: data && JSON.stringify(data),
      headers: {
        "Content-Type": "application/json",
        "X-CSRFToken": order.cookies.csrftoken,
        Cookie: cookies.join("; "),
      },
    });
    if (!response.ok) throw new ApiError(response.status, await response.json());
    return response.json();
  }
}

/** @param {Session} session */
async function settle(session) {
  await session.outbox.send();
  if (session.outbox.error) throw session.outbox.error;
  if (session.spanEdits) await session.pollSuggestions();
  while (session.data.suggestions.state === "waiting") {
    await pause(50);
    await session.pollSuggestions();
  }
  session.swapSuggestions();
  session.incoming = null;
}

const [schema, api] = [new Schema(order.schema), new SiteApi(0)];
const pins = { suggested: "", by_hand: "" };

/** @param {keyof typeof pins} way @param {Desk} desk @param {Gold} gold */
async function annotate(way, desk, gold) {
  const annotator = new Annotator(desk, gold, pins[way]);
  await annotator.annotate();
  pins[way] = annotator.pinned;
  return annotator;
}

for (const { id, gold } of order.documents) {
  const session = new Session(await api.request(id), schema, api, () => {});
  await settle(session);
  const { graph } = session;
  const desk = { graph, edit: session.edit.bind(session), settle: () => settle(session) };
  const { actions, read } = await annotate("suggested", desk, gold);
  await session.finish(false);

  const blank = new Graph(graph.text, schema, new AnnotationSet([]));
  /** @type {Desk} */
  const bare = { graph: blank, edit: (change) => change(blank), settle: async () => {} };
  const byHand = await annotate("by_hand", bare, gold);
  console.log(JSON.stringify({ suggested: actions, by_hand: byHand.actions, read: read.size }));
}
