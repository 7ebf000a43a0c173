/** @import { Api } from "./api.js" */
/** @import { Schema } from "./schema.js" */
/** @import { DocumentData } from "./types.js" */
import { documentsWithEdits } from "./outbox.js";
import { Session } from "./session.js";

const KEPT = 30;

/** The documents in memory: those seen lately, those fetched ahead, and all with unsaved edits. */
export class Library {
  /** @type {Map<number, Session>} */
  sessions = new Map();
  /** @type {Map<number, Promise<Session>>} */
  #loading = new Map();
  /** Undo outlasts a document's place in memory. @type {Map<number, Pick<Session, "done" | "undone">>} */
  #histories = new Map();

  /** @param {Schema} schema @param {Api} api @param {() => void} onChange */
  constructor(schema, api, onChange) {
    this.schema = schema;
    this.api = api;
    this.onChange = onChange;
  }

  /** @param {DocumentData} data */
  add(data) {
    const session = new Session(data, this.schema, this.api, this.onChange);
    Object.assign(session, this.#histories.get(data.id));
    this.sessions.set(data.id, session);
    return session;
  }

  /** Fetching `ahead` keeps the worker free for open documents. @param {number} id
   * @returns {Promise<Session>} */
  async load(id, ahead = false) {
    const known = this.sessions.get(id) ?? this.#loading.get(id);
    if (known) return known;
    const loading = this.api
      .request(id, "", undefined, ahead ? "?ahead" : "")
      .then((data) => this.add(data));
    this.#loading.set(id, loading);
    return loading.finally(() => this.#loading.delete(id));
  }

  /** Fetch the likely next documents, and any that a closed tab left unsaved. @param {Session} current */
  prepare(current) {
    const { id, next, next_to_do: nextToDo } = current.data;
    this.sessions.delete(id);
    this.sessions.set(id, current);
    for (const { data, outbox, done, undone } of [...this.sessions.values()].slice(0, -KEPT)) {
      if (outbox.queue.length) continue;
      this.sessions.delete(data.id);
      this.#histories.set(data.id, { done, undone });
    }
    return Promise.allSettled([
      ...[next, nextToDo].map((other) => other && this.load(other, true)),
      this.recover(),
    ]);
  }

  /** Save the edits that a closed tab left, in any document. */
  recover() {
    const ids = [...documentsWithEdits(this.api)];
    return Promise.allSettled(ids.map(async (id) => (await this.load(id)).recover()));
  }

  unsaved() {
    return [...this.sessions.values()].filter((session) => session.outbox.queue.length);
  }
}
