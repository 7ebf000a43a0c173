// A review: what the annotators say is offered as suggestions are, and each offer knows who said it.
/** @import { Graph } from "./graph.js" */
/** @import { Schema } from "./schema.js" */
/** @import { Item, Operation, Span, SuggestionsData, Thing } from "./types.js" */
import { discard, moveLinks, rejectionOf, remove } from "./actions.js";
import {
  AnnotationSet,
  extentOf,
  isItem,
  newId,
  overlap,
  referencesOf,
  repoint,
  sharedPart,
} from "./entries.js";
import { Suggestions } from "./suggestions.js";

/** @param {string[]} some @param {string[]} others */
const apart = (some, others) => !some.some((name) => others.includes(name));

export class Opinions extends Suggestions {
  /** @param {SuggestionsData} data @param {AnnotationSet} own @param {Schema} schema */
  constructor({ items, people = [], said = {} }, own, schema) {
    super(items, own, schema);
    this.people = people;
    this.said = said;
  }

  /** Who says exactly this. Links that differ only in ends that were settled count as one.
   * @param {Item} item @returns {string[]} */
  sayersOf(item) {
    if (item.kind === "event") {
      const span = this.own.item(item.trigger) ?? this.all.item(item.trigger);
      return span ? this.sayersOf(span) : [];
    }
    const ids = item.origin === "corrected" ? [] : [item.id];
    if (item.kind === "span") {
      const here = this.all.spansAt(item.fragments[0]);
      ids.push(...here.filter((other) => this.#isLike(other, item)).map(({ id }) => id));
    } else ids.push(...this.#alike(item));
    return this.people.filter((name) => ids.some((id) => this.said[id]?.includes(name)));
  }

  /** Who says what a label or a link shows. @param {Thing} thing */
  sayers(thing) {
    if (thing.kind !== "link" || thing.item.kind !== "event") return this.sayersOf(thing.item);
    const { source, target, type } = thing;
    return this.sayersOf({ kind: "role", id: "", source, target, type });
  }

  /** A span that was turned down for another hands its links on to that one. @param {string} id
   * @returns {string | null} */
  resolve(id) {
    const found = super.resolve(id);
    const span = this.all.item(id);
    if (found || span?.kind !== "span") return found;
    /** @param {Span} other */
    const closeness = (other) => sharedPart(extentOf(other), extentOf(span));
    const heirs = this.own
      .spansAt(extentOf(span))
      .filter((other) => overlap(other, span) && apart(this.sayersOf(other), this.said[id] ?? []));
    return heirs.sort((a, b) => closeness(b) - closeness(a))[0]?.id ?? null;
  }

  /** Of links that now say the same, only the first is offered. @param {string} id
   * @returns {Item | null} */
  pending(id) {
    const item = super.pending(id);
    if (!item || item.kind === "span" || item.kind === "event") return item;
    const ends = referencesOf(item);
    if (new Set(ends).size < new Set(referencesOf(this.all.item(id) ?? item)).size) return null;
    const twins = this.#alike(item);
    const turnedDown = twins.some((other) => this.own.get(other)?.kind === "rejection");
    return !turnedDown && twins.every((other) => other >= id || this.own.get(other)) ? item : null;
  }

  /** @param {Span} span */
  around(span) {
    const given = this.own.item(span.id) ? this.all.spansAt(extentOf(span)) : [];
    const handedOn = given.filter(({ id }) => id !== span.id && this.resolve(id) === span.id);
    return [...super.around(span), ...handedOn.flatMap(({ id }) => this.all.dependents(id))];
  }

  /** Another value of an attribute is a difference to decide. @param {Item} item */
  twin(item) {
    const twin = super.twin(item);
    return twin && item.kind === "attribute" && !this.#isLike(twin, item) ? null : twin;
  }

  /** Only details that all its authors gave go with a label. @param {string} id */
  detailsOn(id) {
    const authors = String(this.said[id]);
    return super.detailsOn(id).filter((detail) => String(this.said[detail.id]) === authors);
  }

  /** The offers that say what an item does, once their ends are moved. @param {Item} item */
  #alike(item) {
    const [first] = referencesOf(item);
    const end = this.own.item(first) ?? this.all.item(first);
    const span =
      end?.kind === "event" && (this.own.item(end.trigger) ?? this.all.item(end.trigger));
    const anchor = span || end;
    const near = anchor?.kind === "span" ? this.around(anchor) : this.all.referrers(first);
    return near
      .filter((other) => other.kind === item.kind && other.type === item.type)
      .filter((other) => {
        const moved = repoint(other, (id) => this.resolve(id));
        return moved && this.#isLike(moved, item);
      })
      .map(({ id }) => id);
  }

  /** @param {Item} a @param {Item} b */
  #isLike(a, b) {
    /** @param {Item} item */
    const content = (item) => {
      const ends = [...referencesOf(item)];
      if (item.kind === "equivalence" || this.schema.relations.get(item.type)?.symmetric)
        ends.sort();
      const fields = ["kind", "type", "fragments", "value", "database", "key", "text"];
      return JSON.stringify([ends, fields.map((field) => Reflect.get(item, field) || "")]);
    };
    return content(a) === content(b);
  }
}

/**
 * What others say in the place of a thing: spans that overlap it, links between its ends, or other
 * values of its attribute. What one person marked side by side does not compete.
 * @param {Graph} graph @param {Opinions} opinions @param {Thing} thing @returns {Thing[]}
 */
export function rivalsOf(graph, opinions, thing) {
  const sayers = opinions.sayers(thing);
  return competitors(graph, thing).filter(
    (other) => other.id !== thing.id && apart(opinions.sayers(other), sayers),
  );
}

/** Whether an offer can be taken without choosing it, or one of its ends, over another.
 * @param {Graph} graph @param {Opinions} opinions @param {Item} item */
export function isUnopposed(graph, opinions, item) {
  const things = [item.id, ...referencesOf(item)].flatMap((id) => graph.thing(id) ?? []);
  return things.every((thing) => !thing.suggested || !rivalsOf(graph, opinions, thing).length);
}

/** @param {Graph} graph @param {Thing} thing @returns {Thing[]} */
function competitors(graph, thing) {
  if (thing.kind === "label") {
    return graph
      .spansAt(extentOf(thing.span))
      .filter((span) => span.id !== thing.span.id && overlap(span, thing.span))
      .map((span) => graph.labelsOn(span)[0]);
  }
  if (thing.kind === "link") {
    const ends = [thing.source, thing.target];
    return graph
      .linksAt(thing.span)
      .filter(({ source, target }) => ends.includes(source) && ends.includes(target));
  }
  const owner = thing.item.kind === "attribute" && graph.thing(thing.item.target);
  return owner ? graph.detailsOf(owner).filter(({ type }) => type === thing.type) : [];
}

/** @param {Thing} thing @param {Thing[]} rivals @param {boolean} byAll */
export function differenceOf(thing, rivals, byAll) {
  if (!rivals.length) return byAll ? "All agree" : "Presence differs";
  if (thing.kind === "detail") return "Value differs";
  const type = rivals.some((other) => other.type !== thing.type);
  if (thing.kind === "link") return type ? "Type differs" : "Direction differs";
  const boundary = rivals.some(
    ({ span }) => String(span.fragments) !== String(thing.span.fragments),
  );
  if (type && boundary) return "Type and boundary differ";
  return type ? "Type differs" : "Boundary differs";
}

/**
 * Taking or correcting an offer turns down its rivals, and replaces an earlier decision that nobody
 * shares any more. @param {Graph} graph @param {Opinions} opinions
 * @param {Operation[]} operations just applied
 */
export function settleRivals(graph, opinions, operations) {
  const { own } = graph;
  closeChains(own, operations);
  for (const { id, before, after } of operations) {
    const offer = opinions.all.item(id);
    if (before || !offer || !after || after.kind === "rejection" || offer.kind === "event")
      continue;
    const taken = thingFor(graph, opinions, offer);
    if (!taken) continue;
    const authors = taken.kind === "label" ? (opinions.said[id] ?? []) : opinions.sayers(taken);
    for (const rival of competitors(graph, taken)) {
      const sayers = graph.thing(rival.id) && rival.id !== taken.id && opinions.sayers(rival);
      if (!sayers || !apart(sayers, authors)) continue;
      if (rival.suggested) turnDown(own, rival);
      else if (!sayers.length && !operations.some((one) => one.id === rival.item.id))
        supersede(graph, opinions, rival, taken);
    }
  }
}

/**
 * A draft holds an equivalence set as a chain of pairs, so its other members must be joined again
 * when one is deleted. @param {AnnotationSet} own @param {Operation[]} operations
 */
function closeChains(own, operations) {
  const broken = operations.flatMap(({ before, after }) =>
    before?.kind === "equivalence" && !isItem(after) && before.members.some((id) => !own.item(id))
      ? before
      : [],
  );
  const chains = new AnnotationSet(broken);
  for (const { id, type, members: ends } of broken) {
    const members = new Set(chains.item(id) ? ends : []);
    // A set's iterator also visits what is added on the way.
    for (const member of members) {
      for (const pair of own.item(member) ? [] : chains.referrers(member)) {
        if (pair.type !== type) continue;
        chains.set(pair.id, null);
        for (const other of referencesOf(pair)) members.add(other);
      }
    }
    const left = [...members].filter((member) => own.item(member));
    if (left.length > 1) own.put({ kind: "equivalence", id: newId(), type, members: left });
  }
}

/** @param {Graph} graph @param {Opinions} opinions @param {Item} offer */
function thingFor(graph, opinions, offer) {
  if (offer.kind !== "role") return isItem(graph.own.get(offer.id)) ? graph.thing(offer.id) : null;
  const [source, target] = [offer.source, offer.target].map((id) => opinions.resolve(id));
  const links = target ? graph.linksAt(graph.spanOf(target)) : [];
  return links.find(
    (link) =>
      !link.suggested &&
      link.type === offer.type &&
      link.source === source &&
      link.target === target,
  );
}

/** @param {AnnotationSet} own @param {Thing} rival */
function turnDown(own, { kind, item, span }) {
  for (const gone of kind === "label" ? [item, span] : [item])
    if (!own.get(gone.id)) own.put(rejectionOf(gone));
}

/** @param {Graph} graph @param {Opinions} opinions @param {Thing} old @param {Thing} taken */
function supersede(graph, opinions, old, taken) {
  const { own } = graph;
  if (old.kind !== "label") return remove(graph, old);
  if (!opinions.replaces(taken.span, old.span)) return;
  const heir = graph.label(taken.id).item;
  if (old.item.kind === "event" && heir.kind === "event" && !heir.arguments?.length)
    own.put({ ...heir, arguments: old.item.arguments });
  for (const id of new Set([old.id, old.span.id])) moveLinks(own, id, heir.id);
  discard(own, old.span.id);
}
