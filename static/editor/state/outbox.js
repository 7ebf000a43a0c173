// Keeping edits until the server has them.
/** @import { Api } from "./api.js" */
/** @import { Batch, DocumentData, Entry } from "./types.js" */
import { ApiError } from "./api.js";

const LONGEST_WAIT = 4000;
/** An edit is already stored in the browser, so drawing it may go before sending it. */
const DRAWING_TIME = 30;

/** @param {Api} api */
const prefixOf = ({ user, mode }) => `glossator:${mode === "annotate" ? "edit" : mode}:1:${user}:`;

/** @param {string} prefix */
function storedKeys(prefix) {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  } catch {
    return [];
  }
}

/** The documents for which this browser holds unsaved edits. @param {Api} api */
export function documentsWithEdits(api) {
  const prefix = prefixOf(api);
  return new Set(storedKeys(prefix).map((key) => parseInt(key.slice(prefix.length))));
}

/**
 * A document's unsaved edits, sent in order and kept in localStorage until the server has them.
 * Any tab may send any stored batch, because the server applies a batch once.
 */
export class Outbox {
  /** @type {Batch[]} */
  queue = [];
  /** Why the first batch is not saved. @type {ApiError | null} */
  error = null;
  /** False when the browser refused to store a batch, so that closing the tab would lose it. */
  durable = true;
  /** @type {Promise<void> | null} */
  #sending = null;
  #failures = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #prefix;

  /**
   * @param {Api} api @param {DocumentData} data
   * @param {(answer?: {status?: string, entries?: Entry[]}) => void} onAnswer
   */
  constructor(api, data, onAnswer) {
    this.api = api;
    this.id = data.id;
    this.revision = data.revision;
    this.onAnswer = onAnswer;
    // The name and length keep edits from landing on another database's document of this id.
    this.#prefix = `${prefixOf(api)}${data.id}:${data.text.length}:${data.name}:`;
    this.queue = this.strays();
  }

  /** The stored batches that are not in the queue: another tab's. @returns {Batch[]} */
  strays() {
    const queued = new Set(this.queue.map(({ id }) => this.#prefix + id));
    return storedKeys(this.#prefix)
      .filter((key) => !queued.has(key))
      .flatMap((key) => JSON.parse(localStorage.getItem(key) ?? "[]"))
      .sort((a, b) => a.time - b.time);
  }

  /** Whether sending has stopped until the person decides something. */
  get blocked() {
    return [400, 404, 409, 413].includes(this.error?.status ?? 0);
  }

  /** @param {Omit<Batch, "time">} edit */
  add(edit) {
    const batch = { ...edit, time: Math.max(Date.now(), (this.queue.at(-1)?.time ?? 0) + 1) };
    this.queue.push(batch);
    try {
      localStorage.setItem(this.#prefix + batch.id, JSON.stringify(batch));
    } catch {
      this.durable = false;
    }
    if (!this.error) this.#sendIn(DRAWING_TIME);
  }

  /** @param {Batch[]} batches */
  drop(batches) {
    this.queue = this.queue.filter((batch) => !batches.includes(batch));
    this.error = null;
    this.durable ||= !this.queue.length;
    for (const { id } of batches) {
      for (const key of storedKeys(this.#prefix + id)) localStorage.removeItem(key);
    }
  }

  /** Settles when all is saved, or when an attempt has failed. */
  send() {
    clearTimeout(this.#timer);
    return (this.#sending ??= this.#drain().finally(() => (this.#sending = null)));
  }

  /** @param {number} delay */
  #sendIn(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send(), delay);
  }

  async #drain() {
    while (this.queue.length) {
      const [batch] = this.queue;
      const request = {
        batch: batch.id,
        base_revision: this.revision,
        operations: batch.operations,
      };
      let answer;
      try {
        answer = await this.api.request(this.id, "edits", request);
        this.#failures = 0;
        this.drop([batch]);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        this.error = error;
        answer = error.status === 409 ? error.body : undefined;
        if (!this.blocked) this.#sendIn(Math.min(LONGEST_WAIT, 250 * 2 ** this.#failures++));
      }
      this.revision = answer?.revision ?? this.revision;
      this.onAnswer(answer);
      if (this.error) return;
    }
  }
}
