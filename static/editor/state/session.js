/** @import { Api } from "./api.js" */
/** @import { Schema } from "./schema.js" */
/** @import { DocumentData, Entry, Operation, SuggestionsData } from "./types.js" */
import { rejectionOf } from "./actions.js";
import {
  AnnotationSet,
  Conflict,
  InvalidEdit,
  invert,
  isDetail,
  isItem,
  newId,
  referencesOf,
} from "./entries.js";
import { Graph } from "./graph.js";
import { clashesOf, contextOf, merge } from "./merge.js";
import { Opinions, settleRivals } from "./opinions.js";
import { Outbox } from "./outbox.js";
import { Suggestions } from "./suggestions.js";
import { DocumentText } from "./text.js";

/** One person's work on one document: edits apply at once and are saved behind. */
export class Session {
  /** @type {Operation[][]} */
  done = [];
  /** @type {Operation[][]} */
  undone = [];
  /** Goes up whenever what is drawn may have changed. */
  version = 0;
  /** @type {ReturnType<typeof clashesOf> | null} */
  clashes = null;
  /** Suggestions that have arrived, and are not shown yet. @type {Suggestions | null} */
  incoming = null;
  /** How many edits have made or changed a span since its links were last asked for. */
  spanEdits = 0;
  /** @type {Entry[]} */
  #saved = [];

  /** @param {DocumentData} data @param {Schema} schema @param {Api} api @param {() => void} onChange */
  constructor(data, schema, api, onChange) {
    this.data = data;
    this.api = api;
    this.onChange = onChange;
    this.graph = new Graph(new DocumentText(data.text), schema, new AnnotationSet(data.entries));
    this.graph.suggestions = this.#read(data.suggestions);
    this.graph.comments = data.comments ?? [];
    this.outbox = new Outbox(api, data, (answer) => this.#answered(answer));
    this.#replay();
    if (this.outbox.queue.length) this.outbox.send();
  }

  /** Less those on an item that has gone since. */
  get comments() {
    return this.graph.comments.filter(({ item }) => !item || this.graph.own.item(item));
  }

  /** Make one undoable step. @template T @param {(graph: Graph) => T} change @returns {T} */
  edit(change) {
    const { graph } = this;
    const { suggestions } = graph;
    if (this.api.mode === "view") throw new InvalidEdit("Nothing can be changed in this view.");
    let result;
    const operations = graph.own.record(() => (result = change(graph)));
    if (suggestions instanceof Opinions)
      operations.push(...graph.own.record(() => settleRivals(graph, suggestions, operations)));
    operations.push(...this.#rejectUncovered(operations));
    const unknown = operations.find(({ after }) => after && !this.#hasType(after))?.after;
    if (unknown) {
      graph.own.apply(invert(operations), graph.text.points);
      throw new InvalidEdit(
        `The schema has no type ${unknown.type}. Retype it, or reload if the type is new.`,
      );
    }
    if (operations.length) {
      this.done.push(operations);
      this.undone = [];
      this.#save(operations);
    }
    return /** @type {T} */ (result);
  }

  /** Undo (-1) or redo (1) a step, and return what that changed. @param {number} direction */
  travel(direction) {
    const [from, to] = direction < 0 ? [this.done, this.undone] : [this.undone, this.done];
    const step = from.pop();
    if (!step) return [];
    const operations = invert(step);
    try {
      this.graph.own.apply(operations, this.graph.text.points);
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
      throw new InvalidEdit("That step was skipped: another tab has changed the same annotation.");
    }
    to.push(operations);
    this.#save(operations);
    return operations;
  }

  /** End a conflict. Edits that clash with nothing are kept either way. @param {boolean} keepMine */
  settle(keepMine) {
    const batches = [...this.outbox.queue];
    const operations = merge(this.#saved, batches, keepMine);
    this.clashes = null;
    this.graph.own.reset(this.#saved);
    this.graph.own.apply(operations, this.graph.text.points);
    if (operations.length) this.#save(operations);
    this.outbox.drop(batches);
    setTimeout(() => this.outbox.send());
    this.#changed();
  }

  /** Give up the edit that the server refuses, and keep the rest. */
  async dropRefused() {
    const data = await this.api.request(this.data.id);
    this.outbox.drop(this.outbox.queue.slice(0, 1));
    this.#answered(data);
    this.outbox.revision = data.revision;
    await this.outbox.send();
  }

  /** Take over the edits that another tab has not saved, since it may have been closed. */
  recover() {
    const { graph, outbox } = this;
    const batches = outbox.blocked ? [] : outbox.strays();
    if (!batches.length) return;
    try {
      graph.own.apply(
        batches.flatMap(({ operations }) => operations),
        graph.text.points,
      );
    } catch (error) {
      // A clash is for the tab that made it to settle, or else for the next page that is loaded.
      if (error instanceof Conflict) return;
      throw error;
    }
    outbox.queue.push(...batches);
    outbox.send();
    this.data.finished = false;
    this.#changed();
  }

  /** Take in what other tabs and workers have done. */
  async refresh() {
    if (this.api.mode === "view") return;
    /** @type {DocumentData} */
    const data = await this.api.request(this.data.id);
    this.#offer(data.suggestions);
    this.graph.comments = data.comments;
    if (this.outbox.queue.length || data.revision < this.outbox.revision) return this.onChange();
    this.data = { ...data, suggestions: this.data.suggestions };
    this.outbox.revision = data.revision;
    this.#answered(data);
  }

  /** The server leaves out the items of a version that it is told we have. */
  async pollSuggestions(ahead = false) {
    const known = this.data.suggestions;
    const query = [known.model && `model=${known.model}`, ahead && "ahead"].filter(Boolean);
    this.spanEdits = 0;
    const suffix = query.length ? `?${query.join("&")}` : "";
    const answer = await this.api.request(this.data.id, "suggestions", undefined, suffix);
    this.#offer({ ...known, ...answer });
    this.onChange();
  }

  /** Show the incoming suggestions, and keep those that were shown in their place. */
  swapSuggestions() {
    if (!this.incoming) return;
    [this.graph.suggestions, this.incoming] = [this.incoming, this.graph.suggestions];
    this.version++;
  }

  /** Whether an incoming suggestion is open and not shown. */
  get holdsNews() {
    const { incoming, graph } = this;
    for (const id of incoming?.all.entries.keys() ?? [])
      if (!graph.suggestions.all.get(id) && incoming?.pending(id)) return true;
    return false;
  }

  /** @param {boolean} replaceGold */
  async finish(replaceGold) {
    await this.#saveAll();
    await this.handOn("finish", { revision: this.outbox.revision, replace_gold: replaceGold });
    this.data.finished = true;
    this.onChange();
  }

  /** Finish, skip or send back. The answer names the next document.
   * @param {string} action @param {object} request */
  async handOn(action, request) {
    await this.#saveAll();
    Object.assign(this.data, await this.api.request(this.data.id, action, request));
  }

  async #saveAll() {
    this.recover();
    await this.outbox.send();
    if (this.outbox.queue.length) throw new InvalidEdit("Your edits must be saved first.");
  }

  /** @param {SuggestionsData} suggestions */
  #offer(suggestions) {
    const old = this.data.suggestions;
    const { state, message, model } = suggestions;
    // One version's suggestions, or the earlier labels, serve until the next version's are made.
    const labelsWent = old.state === "waiting" && !suggestions.items.length;
    const between = state === "waiting" && !model && (old.model || labelsWent);
    const now = between ? { ...old, state, message } : suggestions;
    this.data.suggestions = now;
    /** @param {"items" | "links" | "model" | "said"} part */
    const differs = (part) =>
      now[part] !== old[part] && JSON.stringify(now[part]) !== JSON.stringify(old[part]);
    if (differs("model") || differs("links") || differs("items") || differs("said"))
      this.incoming = this.#read(now);
  }

  /** @param {SuggestionsData} suggestions */
  #read(suggestions) {
    const { own, schema } = this.graph;
    if (suggestions.people) return new Opinions(suggestions, own, schema);
    return new Suggestions(suggestions.items, own, schema, suggestions);
  }

  /** @param {Entry} entry */
  #hasType(entry) {
    const { spans, relations } = this.graph.schema;
    if (!isItem(entry) || isDetail(entry)) return true;
    return (entry.kind === "span" || entry.kind === "event" ? spans : relations).has(entry.type);
  }

  /**
   * Removing or changing an item must not bring back a suggestion that says what it said.
   * @param {Operation[]} operations just applied
   */
  #rejectUncovered(operations) {
    const { graph } = this;
    const { own, suggestions } = graph;
    const old = operations.flatMap(({ before }) => (isItem(before) ? before : []));
    if (!old.length || !suggestions.all.entries.size) return [];
    own.apply(invert(operations), graph.text.points);
    const spans = old
      .flatMap((item) => [item.id, ...referencesOf(item)])
      .map((id) => graph.spanOf(id));
    const closed = [...new Set(spans)]
      .flatMap((span) => suggestions.around(span))
      .filter(({ id }) => suggestions.isAnswered(id));
    own.apply(operations, graph.text.points);
    return own.record(() => {
      for (const item of closed) if (suggestions.pending(item.id)) own.put(rejectionOf(item));
    });
  }

  /** @param {Operation[]} operations */
  #save(operations) {
    this.data.finished = false;
    const made = operations
      .flatMap(({ before, after }) => [before, after])
      .some((entry) => entry?.kind === "span" && !entry.origin?.endsWith("accepted"));
    if (made && this.data.suggestions.model) this.spanEdits++;
    this.outbox.add({ id: newId(), operations, context: contextOf(this.graph.own, operations) });
    if (this.clashes) this.clashes = clashesOf(this.#saved, this.outbox.queue);
    this.#changed();
  }

  /** @param {{status?: string, entries?: Entry[]}} answer */
  #answered({ status, entries } = {}) {
    this.data.status = status ?? this.data.status;
    this.clashes = null;
    if (!entries) return this.onChange();
    this.graph.own.reset(entries);
    this.#replay();
    if (this.outbox.error?.status === 409) {
      this.#saved = entries;
      this.clashes = clashesOf(entries, this.outbox.queue);
      if (!this.clashes.ids.length) return this.settle(true);
    }
    this.#changed();
  }

  /** Show the unsaved edits that fit. The server judges those that do not. */
  #replay() {
    for (const { operations } of this.outbox.queue) {
      try {
        this.graph.own.apply(operations, this.graph.text.points);
      } catch (error) {
        if (!(error instanceof Conflict)) throw error;
      }
    }
  }

  #changed() {
    this.version++;
    this.onChange();
  }
}
