// The edits that a person can make. Each runs inside `Session.edit`, as part of one undoable step.
/** @import { AnnotationSet } from "./entries.js" */
/** @import { Graph } from "./graph.js" */
/** @import { Entry, Extent, Item, Label, Link, LinkChoice, Origin, Provenance, Span, Thing } from "./types.js" */
import {
  extentOf,
  isEventOn,
  newId,
  referencesOf,
  repoint,
  same,
  sameSpan,
  sharedPart,
  wasSuggested,
  withRole,
} from "./entries.js";

/**
 * Accept a suggestion, with the suggested ends that it needs and the details shown on it.
 * @param {Graph} graph @param {string} id @param {Origin} origin
 */
export function accept(graph, id, origin = "accepted") {
  const { own, suggestions } = graph;
  const item = suggestions.pending(id);
  if (!item) return;
  const details = suggestions.detailsOn(id);
  if (item.kind === "role") {
    addRole(graph, claim(graph, item.source, origin), item.type, claim(graph, item.target, origin));
    own.put(approvalOf(item, origin));
  } else if (item.kind === "relation" || item.kind === "equivalence") {
    const link = repoint(item, (end) => claim(graph, end, origin));
    if (link) own.put({ ...link, origin });
  } else {
    const trigger = item.kind === "event" && suggestions.pending(item.trigger);
    if (trigger) {
      details.push(...suggestions.detailsOn(trigger.id));
      own.put({ ...trigger, origin });
    }
    own.put({ ...item, origin });
    if (item.kind === "span") addEvent(graph, item);
  }
  for (const detail of details) accept(graph, detail.id, origin);
}

/** @param {Graph} graph @param {Item[]} items */
export function acceptAll(graph, items) {
  for (const { id } of items) accept(graph, id, "bulk-accepted");
}

/** Make a label the person's own, and return its id. @param {Graph} graph @param {string} id
 * @param {Origin} [origin] */
export function claim(graph, id, origin) {
  const label = graph.label(graph.item(id) ? id : (graph.suggestions.resolve(id) ?? id));
  accept(graph, label.id, origin);
  return graph.label(label.id).id;
}

/**
 * Label some text, unless it has that label. Of the open suggestions that this replaces, the
 * closest is corrected into it, and so brings its links along. The others are rejected.
 * @param {Graph} graph @param {Extent[]} fragments @param {string} type
 */
export function addSpan(graph, fragments, type) {
  /** @type {Span} */
  const span = { kind: "span", id: newId(), type, fragments };
  const twin = graph.spansAt(fragments[0]).find((other) => sameSpan(other, span));
  const { own, suggestions } = graph;
  if (twin && own.item(twin.id)) return graph.label(twin.id).id;
  /** @param {Span} other */
  const closeness = (other) => sharedPart(extentOf(other), extentOf(span));
  const replaced = graph
    .spansAt(extentOf(span))
    .filter((other) => !own.item(other.id) && suggestions.replaces(span, other))
    .sort((a, b) => closeness(b) - closeness(a));
  const closest = twin ?? replaced[0];
  // Imported spans that overlap were meant to, so taking one says nothing against the others.
  for (const other of replaced)
    if (other.id !== closest.id && (!twin || other.origin === "suggested"))
      own.put(rejectionOf(other));
  if (twin) return claim(graph, twin.id);
  if (closest) {
    retype(graph, graph.label(reshape(graph, graph.label(closest.id), fragments)), type);
  } else {
    own.put(span);
    addEvent(graph, span);
  }
  const target = graph.label((closest ?? span).id).id;
  for (const { name, default: value } of graph.schema.attributesOf(type)) {
    if (value && !own.referrers(target).some((item) => item.type === name))
      own.put({ kind: "attribute", id: newId(), type: name, target, value });
  }
  return target;
}

/** @param {Graph} graph @param {Label} label @param {Extent[]} fragments */
export function reshape(graph, label, fragments) {
  /** @type {Extent[]} */
  const merged = [];
  for (const [start, end] of fragments.toSorted((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  const id = claim(graph, label.id);
  revise(graph.own, { ...graph.spanOf(id), fragments: merged });
  return id;
}

/** Give a label another type. Its links follow if it becomes, or stops being, an event.
 * @param {Graph} graph @param {Label} label @param {string} type */
export function retype(graph, label, type) {
  const { own } = graph;
  const spanId = graph.spanOf(claim(graph, label.id)).id;
  const span = { ...graph.spanOf(spanId), type };
  if (type === label.type) return graph.label(label.id).id;
  revise(own, span);
  const events = own.referrers(spanId).filter((item) => isEventOn(item, spanId));
  if (graph.schema.spans.get(type)?.event) {
    for (const event of events) revise(own, { ...event, type });
    if (events.length) return graph.label(label.id).id;
    addEvent(graph, span);
    moveLinks(own, spanId, graph.label(spanId).id);
  } else {
    for (const event of events) {
      moveLinks(own, event.id, spanId);
      discard(own, event.id);
    }
  }
  return graph.label(spanId).id;
}

/**
 * Link two labels, accepting them if they are suggestions. This corrects another link that was
 * suggested between them.
 * @param {Graph} graph @param {LinkChoice} choice @param {Provenance} [made] @returns {string}
 */
export function addLink(graph, choice, made = { id: newId() }) {
  const { name, role } = choice;
  const { own, suggestions } = graph;
  const [source, target] = [claim(graph, choice.source), claim(graph, choice.target)];
  const type = graph.schema.relations.get(name);
  const existing = () =>
    graph.linksAt(graph.spanOf(target)).find((link) => {
      const reversed = type?.symmetric && link.source === target && link.target === source;
      return link.type === name && (reversed || (link.source === source && link.target === target));
    });
  const twin = existing();
  const wrong = graph.linksAt(graph.spanOf(target)).filter((link) => {
    const between = [source, target].every((id) => id === link.source || id === link.target);
    return !twin && link.suggested && between && referencesOf(link.item).length === 2;
  });
  const corrected = made.origin ? undefined : wrong.shift();
  for (const link of wrong) remove(graph, link);
  if (corrected) return relink(graph, corrected, { ...choice, source, target });
  if (twin) accept(graph, twin.item.id);
  else if (role) addRole(graph, source, name, target);
  else if (type?.symmetric && type.transitive) {
    const touching = [source, target].flatMap((id) => own.referrers(id));
    const sets = [...new Set(touching)].flatMap((item) =>
      item.kind === "equivalence" && item.type === name ? item : [],
    );
    const members = [...new Set([...sets.flatMap((set) => set.members), source, target])];
    for (const set of sets.slice(1)) discard(own, set.id);
    if (sets.length) revise(own, { ...sets[0], members });
    else own.put({ ...made, kind: "equivalence", type: name, members });
  } else {
    /** @type {Item} */
    const relation = { ...made, kind: "relation", type: name, source, target, roles: type?.roles };
    if (!suggestions.twin(relation)) own.put(relation);
  }
  return existing()?.id ?? target;
}

/** Change a link's type or ends. @param {Graph} graph @param {Link} link @param {LinkChoice} choice
 * @returns {string} */
export function relink(graph, link, choice) {
  const { own, schema } = graph;
  const { item } = link;
  const type = schema.relations.get(choice.name);
  const unchanged =
    choice.name === link.type && choice.source === link.source && choice.target === link.target;
  if (unchanged) return addLink(graph, choice);
  if (item.kind === "relation" && !choice.role && !(type?.symmetric && type.transitive)) {
    const ends = { source: claim(graph, choice.source), target: claim(graph, choice.target) };
    const changed = {
      ...item,
      ...ends,
      type: choice.name,
      roles: choice.name === item.type ? item.roles : type?.roles,
    };
    if (!graph.suggestions.twin(changed)) {
      if (link.suggested) own.put({ ...changed, origin: "corrected" });
      else revise(own, changed);
      return item.id;
    }
  }
  remove(graph, link);
  const { id, model, confidence } = item;
  const turnedDown = () => own.get(id)?.kind === "rejection";
  const inherits = item.kind !== "role" && turnedDown();
  const made = addLink(
    graph,
    choice,
    inherits ? { id, model, confidence, origin: "corrected" } : undefined,
  );
  if (turnedDown()) own.put(approvalOf(item, "corrected"));
  return made;
}

/** Delete a thing, or reject it if it is a suggestion. @param {Graph} graph @param {Thing} thing */
export function remove(graph, thing) {
  const { own } = graph;
  const { item, span } = thing;
  if (thing.kind === "label") {
    const last = graph
      .labelsOn(span)
      .every((other) => other.id === thing.id || (other.suggested && !thing.suggested));
    for (const gone of new Set([item, last ? span : item])) {
      if (own.item(gone.id)) discard(own, gone.id);
      else own.put(rejectionOf(gone));
    }
  } else if (thing.suggested) {
    own.put(rejectionOf(item));
  } else if (item.kind === "event") {
    own.put({
      ...item,
      arguments: item.arguments?.filter((role) => [item.id, ...role].join(" ") !== thing.id),
    });
    for (const role of graph.suggestions.around(graph.spanOf(item.id))) {
      if (role.kind !== "role" || role.type !== thing.type || thing.kind !== "link") continue;
      const ends = [role.source, role.target].map((id) => graph.suggestions.resolve(id));
      if (ends[0] === thing.source && ends[1] === thing.target) own.put(rejectionOf(role));
    }
  } else if (item.kind === "equivalence") {
    const chain = graph.inOrder(item.members);
    const cut = chain.indexOf(thing.id.split(" ")[1]);
    const [kept, split] = [chain.slice(0, cut), chain.slice(cut)].filter((part) => part.length > 1);
    if (kept) revise(own, { ...item, members: kept });
    else discard(own, item.id);
    if (split) own.put({ kind: "equivalence", id: newId(), type: item.type, members: split });
  } else {
    discard(own, item.id);
  }
}

/** Store a changed item, which makes an accepted one corrected. @param {AnnotationSet} own
 * @param {Item} item */
export function revise(own, item) {
  if (!same(item, own.get(item.id)))
    own.put(wasSuggested(item) ? { ...item, origin: "corrected" } : item);
}

/** Remove an item and all that cannot stand without it. @param {AnnotationSet} own @param {string} id */
export function discard(own, id) {
  const item = own.item(id);
  if (item) own.set(id, wasSuggested(item) ? rejectionOf(item) : null);
  for (const { id: referrerId } of own.referrers(id)) {
    const referrer = own.item(referrerId);
    const rest = referrer && repoint(referrer, (end) => (end === id ? null : end));
    if (rest) revise(own, rest);
    else discard(own, referrerId);
  }
}

/** An event's names no model, so that it counts once, with its trigger's.
 * @param {Item} item @returns {Entry} */
export function rejectionOf({ kind, id, type, model, confidence }) {
  return { kind: "rejection", id, type, model: kind === "event" ? undefined : model, confidence };
}

/** @param {Item} item @param {Origin} origin @returns {Entry} */
function approvalOf({ id, type, model, confidence }, origin) {
  return { kind: "approval", id, type, origin, model, confidence };
}

/** @param {Graph} graph @param {Span} span */
function addEvent({ own, schema }, { id, type }) {
  if (schema.spans.get(type)?.event) own.put({ kind: "event", id: newId(), type, trigger: id });
}

/** @param {Graph} graph @param {string} source @param {string} name @param {string} target */
function addRole(graph, source, name, target) {
  if (graph.own.item(source)?.kind === "span") {
    addEvent(graph, graph.spanOf(source));
    moveLinks(graph.own, source, graph.label(source).id);
  }
  const event = graph.label(source).item;
  if (event.kind !== "event") return;
  graph.own.put({ ...event, arguments: withRole(event.arguments ?? [], name, target) });
}

/** @param {AnnotationSet} own @param {string} from @param {string} to */
export function moveLinks(own, from, to) {
  for (const item of own.referrers(from)) {
    if (isEventOn(item, from)) continue;
    const moved = repoint(item, (id) => (id === from ? to : id));
    if (moved) own.put(moved);
    else discard(own, item.id);
  }
}
