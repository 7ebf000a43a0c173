/** @import { Schema } from "./schema.js" */
/** @import { EventItem, Item, Span } from "./types.js" */
import { AnnotationSet, isDetail, isEventOn, referencesOf, repoint, sameSpan } from "./entries.js";

/** Which of a document's suggestions are still open, given a person's own set. */
export class Suggestions {
  /** @param {Item[]} items @param {AnnotationSet} own @param {Schema} schema */
  constructor(items, own, schema) {
    this.own = own;
    this.schema = schema;
    this.all = new AnnotationSet(items);
    for (const item of items) if (item.kind === "event") this.#splitRoles(item);
  }

  /** An undecided suggestion, with its ends moved onto the person's own items. @param {string} id */
  pending(id) {
    const item = this.own.get(id) ? null : this.#mapped(id);
    if (!item || this.twin(item)) return null;
    // What it hangs on may have been corrected into something that cannot carry it.
    if (item.kind === "event" && this.own.item(item.trigger)) {
      if (this.own.item(item.trigger)?.type !== this.all.item(item.trigger)?.type) return null;
    }
    if (item.kind === "role" && this.own.item(item.source)?.kind === "span") return null;
    if (isDetail(item) && this.own.item(item.target)?.kind === "equivalence") return null;
    return item;
  }

  /** The id that stands for a suggestion now; null if it was turned down. @param {string} id
   * @returns {string | null} */
  resolve(id) {
    if (this.own.item(id)) return id;
    const item = this.#mapped(id);
    const twin = item && this.twin(item);
    if (twin) return twin.id;
    if (this.pending(id)) return id;
    // The links of an event that was corrected to another type follow its span.
    const span = item?.kind === "event" && this.own.item(item.trigger);
    if (!span || span.type === item.type) return null;
    return this.own.referrers(span.id).find((other) => isEventOn(other, span.id))?.id ?? span.id;
  }

  /** The suggestions, open or not, that are a span or hang on it. @param {Span} span */
  around(span) {
    if (!this.all.entries.size) return [];
    const ids = new Set([span.id]);
    for (const other of this.all.spansAt(span.fragments[0]))
      if (sameSpan(other, span)) ids.add(other.id);
    // A relation that was moved here brings its suggested details along.
    const moved = this.own.dependents(span.id).filter(({ kind }) => kind === "relation");
    return [...ids, ...moved.map(({ id }) => id)].flatMap((id) =>
      [this.all.item(id) ?? [], this.all.dependents(id)].flat(),
    );
  }

  /** The person's item that says the same. @param {Item} item */
  twin(item) {
    if (item.kind === "span") {
      return this.own.spansAt(item.fragments[0]).find((span) => sameSpan(span, item));
    }
    if (item.kind === "role") {
      const event = this.own.item(item.source);
      const roles = (event?.kind === "event" && event.arguments) || [];
      const has = roles.some(
        ([r, id]) => this.schema.roleName(r) === item.type && id === item.target,
      );
      return has ? event : null;
    }
    const ends = referencesOf(item);
    return this.own.referrers(ends[0]).find((other) => {
      if (other.kind !== item.kind || other.type !== item.type) return false;
      const theirs = referencesOf(other);
      if (item.kind === "equivalence" || this.schema.relations.get(item.type)?.symmetric) {
        return ends.every((id) => theirs.includes(id));
      }
      return ends.every((id, index) => id === theirs[index]) && wording(item) === wording(other);
    });
  }

  /** @param {string} id */
  #mapped(id) {
    const item = this.all.item(id);
    return item && repoint(item, (end) => this.resolve(end));
  }

  /** Each role becomes a suggestion, with an id that outlasts its event's. @param {EventItem} event */
  #splitRoles({ arguments: roles = [], role_confidences: confidences = [], ...event }) {
    this.all.put(event);
    const { origin, model } = event;
    for (const [index, [role, target]] of roles.entries()) {
      const type = this.schema.roleName(role);
      const end = this.all.item(target);
      const id = ["role", event.trigger, type, end?.kind === "event" ? end.trigger : target].join(
        ":",
      );
      const unique = this.all.get(id) ? `${id}:${event.id}` : id;
      this.all.put({
        kind: "role",
        id: unique,
        type,
        source: event.id,
        target,
        origin,
        model,
        confidence: confidences[index] ?? event.confidence,
      });
    }
  }
}

/** An attribute has one value, so the person's own stands against any other. @param {Item} item */
function wording(item) {
  if (item.kind === "reference") return `${item.database}:${item.key}`;
  return item.kind === "note" ? item.text : "";
}
