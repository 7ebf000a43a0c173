/** @import { AnnotationSet } from "./entries.js" */
/** @import { Schema } from "./schema.js" */
/** @import { DocumentText } from "./text.js" */
/** @import { Comment, Extent, Item, Label, Link, Remark, Span, Thing } from "./types.js" */
import { compareSpans, compareText, extentOf, isDetail, isEventOn } from "./entries.js";
import { Suggestions } from "./suggestions.js";

const STRIDE = 1000;
const RANK = { label: 0, detail: 1, link: 2 };

/** @param {Thing} a @param {Thing} b */
function compareThings(a, b) {
  return compareSpans(a.span, b.span) || RANK[a.kind] - RANK[b.kind] || compareText(a.id, b.id);
}

/** A person's items and the open suggestions, read together as labels and links. */
export class Graph {
  /** @param {DocumentText} text @param {Schema} schema @param {AnnotationSet} own */
  constructor(text, schema, own) {
    this.text = text;
    this.schema = schema;
    this.own = own;
    this.suggestions = new Suggestions([], own, schema);
    /** @type {Comment[]} */
    this.comments = [];
  }

  /** @param {string} id @returns {Item | null} */
  item(id) {
    return this.own.item(id) ?? this.suggestions.pending(id);
  }

  /** @param {string} id @returns {Thing | null} */
  thing(id) {
    const item = this.item(id.split(" ")[0]);
    if (!item) return null;
    if (isDetail(item)) return { ...this.#basics(item), kind: "detail", item };
    if (item.id === id && (item.kind === "span" || item.kind === "event")) return this.label(id);
    return this.#linksOf(item).find((link) => link.id === id || item.id === id) ?? null;
  }

  /** The label that shows a span or an event. @param {string} id @returns {Label} */
  label(id) {
    const labels = this.labelsOn(this.spanOf(id));
    return labels.find((label) => label.id === id) ?? labels[0];
  }

  /** The span where an item stands in the text. @param {string} id @returns {Span} */
  spanOf(id) {
    const item = this.item(id);
    if (!item) throw new Error(`There is no item ${id}.`);
    if (item.kind === "span") return item;
    if (item.kind === "event") return this.spanOf(item.trigger);
    return this.spanOf(item.kind === "equivalence" ? item.members[0] : item.target);
  }

  /** @param {Extent} extent in code points */
  spansAt(extent) {
    const open = this.suggestions.all
      .spansAt(extent)
      .filter(({ id }) => this.suggestions.pending(id));
    return [...this.own.spansAt(extent), ...open].sort(compareSpans);
  }

  /** Where a span's words stand as whole words, in code points. @param {Span} span */
  occurrencesOf({ fragments }) {
    const { text } = this;
    return text.occurrences(text.quote(fragments)).map((extent) => text.toPoints(extent));
  }

  /** A span, and all others on exactly the same words. @param {Span} span */
  spansOnPhrase(span) {
    const found = [span.fragments[0], ...this.occurrencesOf(span)].flatMap((extent) =>
      this.spansAt(extent).filter(({ fragments }) => String(fragments) === String(extent)),
    );
    return [...new Map(found.map((other) => [other.id, other])).values()];
  }

  /** One label for each event on a span, or else one for the span. @param {Span} span */
  labelsOn(span) {
    const events = this.#around(span, "event").filter((item) => isEventOn(item, span.id));
    const bare = this.own.item(span.id)
      ? !events.some(({ id }) => this.own.item(id))
      : !events.length;
    return (bare ? [span, ...events] : events).map(
      (item) => /** @type {Label} */ ({ ...this.#basics(item, span), kind: "label", item }),
    );
  }

  /** The links with an end on a span. @param {Span} span */
  linksAt(span) {
    const links = this.#around(span).flatMap((item) => this.#linksOf(item));
    return links.filter(({ source, target }) =>
      [source, target].some((id) => this.spanOf(id).id === span.id),
    );
  }

  /** The attributes, references and notes on a label or a relation. @param {Thing} thing */
  detailsOf(thing) {
    const owners = thing.kind === "label" ? [thing.id, thing.span.id] : [thing.id];
    const details = this.#around(thing.span).filter(isDetail);
    return details
      .filter(({ target }) => owners.includes(target))
      .map((item) => /** @type {Remark} */ ({ ...this.#basics(item), kind: "detail", item }))
      .sort(compareThings);
  }

  /**
   * Everything in reading order, or its reverse, from a thing or an offset in code points. A link
   * comes after both its ends. A detail is listed only where it must be decided on its own.
   * @param {Thing | number} from @returns {Generator<Thing>}
   */
  *walk(from, direction = 1) {
    const origin = typeof from === "number" ? from : extentOf(from.span)[0];
    const first = direction > 0 ? origin : origin + 1 - STRIDE;
    for (let at = first; at > -STRIDE && at <= this.text.points; at += direction * STRIDE) {
      const spans = this.spansAt([at, at + STRIDE]).filter((span) => {
        const [start] = extentOf(span);
        return start >= at && start < at + STRIDE;
      });
      for (const span of direction > 0 ? spans : spans.reverse()) {
        const things = this.#thingsAt(span).sort((a, b) => direction * compareThings(a, b));
        yield* things.filter(
          (t) => typeof from === "number" || direction * compareThings(t, from) > 0,
        );
      }
    }
  }

  /**
   * The next thing that passes a test, going round at the end.
   * @param {Thing | number} from @param {number} direction @param {(thing: Thing) => boolean} wanted
   */
  next(from, direction, wanted) {
    for (const start of [from, direction > 0 ? 0 : this.text.points]) {
      for (const thing of this.walk(start, direction)) if (wanted(thing)) return thing;
    }
    return null;
  }

  /** The open suggestions, without those that are decided along with another. */
  undecided(ids = [...this.suggestions.all.entries.keys()]) {
    const open = ids.flatMap((id) => this.suggestions.pending(id) ?? []);
    return open.filter((item) => {
      if (isDetail(item)) return this.own.item(item.target);
      return item.kind !== "span" || this.labelsOn(item)[0].id === item.id;
    });
  }

  /** @param {Span} span @returns {Thing[]} */
  #thingsAt(span) {
    const links = this.linksAt(span).filter((link) => link.span.id === span.id);
    const details = this.#around(span)
      .filter((item) => isDetail(item) && !this.own.item(item.id) && this.own.item(item.target))
      .flatMap((item) => this.thing(item.id) ?? [])
      .filter((detail) => detail.span.id === span.id);
    return [...this.labelsOn(span), ...details, ...links];
  }

  /** @param {Span} span @param {string} [kind] @returns {Item[]} */
  #around(span, kind) {
    /** @param {Item[]} items */
    const sift = (items) =>
      [...new Set(items)]
        .filter((item) => !kind || item.kind === kind)
        .sort((a, b) => compareText(a.id, b.id));
    const open = sift(this.suggestions.around(span)).flatMap(
      ({ id }) => this.suggestions.pending(id) ?? [],
    );
    return [...sift(this.own.dependents(span.id)), ...open];
  }

  /** A link that is only part of an item has the item's id, a space, and more. @param {Item} item
   * @returns {Link[]} */
  #linksOf(item) {
    if (item.kind === "span" || isDetail(item)) return [];
    /** @param {string} id @param {string} type @param {string} from @param {string} to @returns {Link} */
    const link = (id, type, from, to) => {
      const [source, target] = [this.label(from), this.label(to)];
      const { span } = compareSpans(source.span, target.span) > 0 ? source : target;
      return {
        ...this.#basics(item, span),
        kind: "link",
        id,
        type,
        item,
        source: source.id,
        target: target.id,
      };
    };
    if (item.kind === "event") {
      return (item.arguments ?? []).map(([role, target]) =>
        link(`${item.id} ${role} ${target}`, this.schema.roleName(role), item.id, target),
      );
    }
    if (item.kind !== "equivalence") return [link(item.id, item.type, item.source, item.target)];
    const chain = this.inOrder(item.members);
    return chain.slice(1).map((id, index) => link(`${item.id} ${id}`, item.type, chain[index], id));
  }

  /** @param {string[]} ids */
  inOrder(ids) {
    return ids.toSorted((a, b) => compareSpans(this.spanOf(a), this.spanOf(b)));
  }

  /** @param {Item} item */
  #basics({ id, type }, span = this.spanOf(id)) {
    return { id, type, span, suggested: !this.own.item(id) };
  }
}
