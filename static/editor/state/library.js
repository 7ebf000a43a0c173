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

  /** @param {Schema} schema @param {Api} api @param {() => void} onChange */
  constructor(schema, api, onChange) {
    this.schema = schema;
    this.api = api;
    this.onChange = onChange;
  }

  /** @param {DocumentData} data */
  add(data) {
    const session = new Session(data, this.schema, this.api, this.onChange);
    this.sessions.set(data.id, session);
    return session;
  }

  /** @param {number} id @returns {Promise<Session>} */
  async load(id) {
    const known = this.sessions.get(id) ?? this.#loading.get(id);
    if (known) return known;
    const loading = this.api.request(id).then((data) => this.add(data));
    this.#loading.set(id, loading);
    return loading.finally(() => this.#loading.delete(id));
  }

  /** Fetch the likely next documents, and any that a closed tab left unsaved. @param {Session} current */
  prepare(current) {
    const { id, next, next_to_do: toDo } = current.data;
    this.sessions.delete(id);
    this.sessions.set(id, current);
    for (const old of [...this.sessions.values()].slice(0, -KEPT)) {
      if (!old.outbox.queue.length) this.sessions.delete(old.data.id);
    }
    const wanted = [next, toDo, ...documentsWithEdits(this.api.user)];
    return Promise.allSettled(wanted.map((other) => other && this.load(other)));
  }

  unsaved() {
    return [...this.sessions.values()].filter((session) => session.outbox.queue.length);
  }
}
