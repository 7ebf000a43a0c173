/** @import { Schema } from "./schema.js" */
/** @import { EventItem, Extras, Item, Span } from "./types.js" */
import {
  AnnotationSet,
  extentOf,
  isDetail,
  isEventOn,
  overlap,
  referencesOf,
  repoint,
  sameSpan,
} from "./entries.js";

/** Which of a document's suggestions are still open, given a person's own set. */
export class Suggestions {
  /** While this is off, a suggestion that only gives way to the person's work counts as open. */
  #yielding = true;

  /** @param {Item[]} items @param {AnnotationSet} own @param {Schema} schema @param {Extras} extras */
  constructor(items, own, schema, { model = null, hints = {}, links = {} } = {}) {
    this.own = own;
    this.schema = schema;
    this.model = model;
    this.hints = hints;
    this.linkHints = [...(hints.links ?? []), ...(links.hints ?? [])];
    this.all = new AnnotationSet(items);
    for (const item of items) if (item.kind === "event") this.#splitRoles(item);
    for (const id of links.replaced ?? []) this.all.set(id, null);
    for (const item of links.items ?? []) this.all.put(item);
  }

  /** An undecided suggestion, with its ends moved onto the person's own items. @param {string} id */
  pending(id) {
    return this.own.get(id) ? null : this.#offered(id);
  }

  /** Whether a suggestion is closed for good, and not only while something is in its way.
   * @param {string} id */
  isAnswered(id) {
    this.#yielding = false;
    const open = this.pending(id);
    this.#yielding = true;
    return !open;
  }

  /** The suggestions that only a rejection keeps from being open. */
  rejected(ids = [...this.all.entries.keys()]) {
    return ids.flatMap((id) => (this.own.get(id)?.kind === "rejection" && this.#offered(id)) || []);
  }

  /**
   * Whether marking one span says that another is wrong. Of spans that overlap, both can stand
   * only where one holds the other and their types are ones that nest: in the gold that the model
   * learned from or, with no model, by the schema.
   * @param {Span} span @param {Span} other
   */
  replaces(span, other) {
    if (!overlap(span, other)) return false;
    const [a, b] = [extentOf(span), extentOf(other)];
    const [holds, held] = [a[0] <= b[0] && b[1] <= a[1], b[0] <= a[0] && a[1] <= b[1]];
    if (span.type === other.type || holds === held) return true;
    const [outer, inner] = holds ? [span.type, other.type] : [other.type, span.type];
    const { nestings } = this.hints;
    if (nestings) return !nestings.some((types) => types[0] === outer && types[1] === inner);
    return !this.schema.allowsOverlap(inner, outer, "contain");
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

  /** The details that are accepted along with a suggestion. @param {string} id */
  detailsOn(id) {
    return this.all.referrers(id).filter(isDetail);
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
  #offered(id) {
    const item = this.#mapped(id);
    if (!item) return null;
    // A guess gives way to the person's work. What was imported is theirs to judge.
    const yields = this.#yielding && item.origin === "suggested";
    if (item.kind === "span") {
      /** @param {Span} span */
      const closes = (span) => sameSpan(span, item) || (yields && this.#rulesOut(span, item));
      return this.own.spansAt(extentOf(item)).some(closes) ? null : item;
    }
    if (this.twin(item) || (yields && this.#isRuledOut(item))) return null;
    // What it hangs on may have been corrected into something that cannot carry it.
    if (item.kind === "event" && this.own.item(item.trigger)) {
      if (this.own.item(item.trigger)?.type !== this.all.item(item.trigger)?.type) return null;
    }
    if (item.kind === "role" && this.own.item(item.source)?.kind === "span") return null;
    if (isDetail(item) && this.own.item(item.target)?.kind === "equivalence") return null;
    return item;
  }

  /** Spans that were offered over each other can both be taken. @param {Span} mine @param {Span} item */
  #rulesOut(mine, item) {
    const first = this.all.item(mine.id);
    return this.replaces(mine, item) && !(first?.kind === "span" && overlap(first, item));
  }

  /** Whether the person's work speaks against a link. @param {Item} item */
  #isRuledOut(item) {
    const { own, all } = this;
    if (item.kind === "event" || isDetail(item)) return false;
    const ends = referencesOf(item);
    const [source, target] = ends.map((id) => own.item(id));
    if (!source && !target) return false;
    const [from, to] = ends.map((id) => (own.item(id) ?? all.item(id))?.type ?? "");
    if (!this.schema.allowsLink(item.kind, item.type, from, to)) return true;
    // A model gives two spans one link at most, so any link between them answers it.
    return (
      source &&
      target &&
      ends.length === 2 &&
      (this.#links(ends[0], ends[1]) || this.#links(ends[1], ends[0]))
    );
  }

  /** @param {string} source @param {string} target */
  #links(source, target) {
    return this.own
      .referrers(target)
      .some((item) =>
        item.kind === "event" ? item.id === source : referencesOf(item).includes(source),
      );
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
