// The stored entries, and the rules by which a set of them changes.
/** @import { Detail, Entry, EventItem, Extent, Item, Operation, Span } from "./types.js" */

/** @type {Record<string, unknown>} */
const DEFAULTS = { origin: "hand", roles: ["Arg1", "Arg2"], arguments: [], value: "", text: "" };

export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return `h-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/** The server leaves out fields at their default. @param {Entry | null} a @param {Entry | null} b */
export function same(a, b) {
  if (a === b || !a || !b) return a === b;
  /** @param {object} entry @param {string} field */
  const read = (entry, field) =>
    JSON.stringify(Reflect.get(entry, field) ?? DEFAULTS[field] ?? null);
  return Object.keys({ ...a, ...b }).every((field) => read(a, field) === read(b, field));
}

/** The ids without which an entry cannot stand. @param {Entry} entry @returns {string[]} */
export function referencesOf(entry) {
  if (entry.kind === "event") return [entry.trigger, ...(entry.arguments ?? []).map((a) => a[1])];
  if (entry.kind === "equivalence") return entry.members;
  if ("source" in entry) return [entry.source, entry.target];
  return "target" in entry ? [entry.target] : [];
}

/**
 * The entry with each reference renamed. One renamed to null is dropped, and so is an entry that
 * cannot stand without it.
 * @template {Entry} T
 * @param {T} entry @param {(id: string) => string | null} rename @returns {T | null}
 */
export function repoint(entry, rename) {
  if (entry.kind === "event") {
    const trigger = rename(entry.trigger);
    const roles = (entry.arguments ?? []).map(([role, id]) => [role, rename(id)]);
    return trigger ? { ...entry, trigger, arguments: roles.filter(([, id]) => id) } : null;
  }
  if (entry.kind === "equivalence") {
    const members = [...new Set(entry.members.map(rename))].filter(Boolean);
    return members.length > 1 ? { ...entry, members } : null;
  }
  const ends = referencesOf(entry).map(rename);
  if (ends.includes(null)) return null;
  if ("source" in entry) return { ...entry, source: ends[0], target: ends[1] };
  return ends.length ? { ...entry, target: ends[0] } : entry;
}

/** Whether an entry marks something, and is not only a decision. @param {Entry | null} entry
 * @returns {entry is Item} */
export function isItem(entry) {
  return entry !== null && entry.kind !== "rejection" && entry.kind !== "approval";
}

/** @param {Entry} entry @returns {entry is Detail} */
export function isDetail(entry) {
  return entry.kind === "attribute" || entry.kind === "reference" || entry.kind === "note";
}

/** @param {Item} item @param {string} span @returns {item is EventItem} */
export function isEventOn(item, span) {
  return item.kind === "event" && item.trigger === span;
}

/** @param {Span} a @param {Span} b */
export function sameSpan(a, b) {
  return a.type === b.type && String(a.fragments) === String(b.fragments);
}

/** Whether a stored entry has a suggestion's id. @param {Entry} entry */
export function wasSuggested({ origin }) {
  return ["accepted", "bulk-accepted", "corrected", "agreed"].includes(origin ?? "");
}

/** @param {Span} span @returns {Extent} */
export function extentOf({ fragments }) {
  return fragments.reduce((a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])]);
}

/** The share of what either extent covers that both do. @param {Extent} a @param {Extent} b */
export function sharedPart(a, b) {
  const both = Math.min(a[1], b[1]) - Math.max(a[0], b[0]);
  return both > 0 ? both / (Math.max(a[1], b[1]) - Math.min(a[0], b[0])) : 0;
}

/** @param {Span} a @param {Span} b */
export function overlap(a, b) {
  return a.fragments.some((one) => b.fragments.some((other) => sharedPart(one, other)));
}

/** Reading order, with an outer span before those inside it. @param {Span} a @param {Span} b */
export function compareSpans(a, b) {
  const [first, second] = [extentOf(a), extentOf(b)];
  return first[0] - second[0] || second[1] - first[1] || compareText(a.id, b.id);
}

/** @param {string} a @param {string} b */
export function compareText(a, b) {
  return a < b ? -1 : Number(a > b);
}

/** A role without the number that brat gives to its repeats. @param {string} role */
export function roleName(role) {
  return role.replace(/\d+$/, "") || role;
}

/**
 * An event's arguments and one more, numbered if its role is taken.
 * @param {[string, string][]} roles @param {string} name @param {string} target
 * @returns {[string, string][]}
 */
export function withRole(roles, name, target) {
  if (roles.some(([role, id]) => id === target && [role, roleName(role)].includes(name))) {
    return roles;
  }
  const taken = new Set(roles.map(([role]) => role));
  let role = name;
  for (let number = 2; taken.has(role); number++) role = name + number;
  return [...roles, [role, target]];
}

const BUCKET = 256;

export class InvalidEdit extends Error {}

export class Conflict extends Error {
  /** @param {string[]} ids */
  constructor(ids) {
    super(`The edit does not fit ${ids.join(", ")}.`);
    this.ids = [...new Set(ids)].sort();
  }
}

/** @param {Operation[]} operations @returns {Operation[]} */
export function invert(operations) {
  return operations
    .map(({ id, before, after }) => ({ id, before: after, after: before }))
    .reverse();
}

/** @param {Extent} extent */
function* bucketsOf([start, end]) {
  for (let key = Math.floor(start / BUCKET); key * BUCKET <= end; key++) yield key;
}

/**
 * Immutable entries, indexed by place and by what they point to, so that an edit costs the same
 * in any size of document. `apply` follows the rules of mlcore/edits.py.
 */
export class AnnotationSet {
  /** @type {Map<string, Entry>} */
  entries = new Map();
  /** Items under each id that they point to, and spans under each bucket that they touch.
   * @type {Map<string | number, Set<Item>>} */
  #index = new Map();
  /** @type {Map<string, Entry | null> | null} */
  #journal = null;

  /** @param {Entry[]} entries */
  constructor(entries) {
    for (const entry of entries) this.put(entry);
  }

  /** @param {string} id */
  get(id) {
    return this.entries.get(id) ?? null;
  }

  /** Like `get`, but a bare decision counts as nothing. @param {string} id */
  item(id) {
    const entry = this.get(id);
    return isItem(entry) ? entry : null;
  }

  /** @param {Entry} entry */
  put(entry) {
    this.set(entry.id, entry);
  }

  /** @param {string} id @param {Entry | null} entry */
  set(id, entry) {
    if (this.#journal && !this.#journal.has(id)) this.#journal.set(id, this.get(id));
    const old = this.item(id);
    if (old) for (const key of this.#keys(old)) this.#index.get(key)?.delete(old);
    if (entry) this.entries.set(id, entry);
    else this.entries.delete(id);
    if (!isItem(entry)) return;
    for (const key of this.#keys(entry)) {
      this.#index.set(key, (this.#index.get(key) ?? new Set()).add(entry));
    }
  }

  /** @param {Entry[]} entries */
  reset(entries) {
    const kept = new Set(entries.map((entry) => entry.id));
    for (const id of this.entries.keys()) if (!kept.has(id)) this.set(id, null);
    for (const entry of entries) if (!same(entry, this.get(entry.id))) this.put(entry);
  }

  /** @param {string} id */
  referrers(id) {
    return [...(this.#index.get(id) ?? [])];
  }

  /** All that hangs on an item, or on its events and relations. @param {string} id @returns {Item[]} */
  dependents(id) {
    return this.referrers(id).flatMap((item) => {
      const carries = item.kind === "relation" || (item.kind === "event" && item.trigger === id);
      return carries ? [item, ...this.dependents(item.id)] : [item];
    });
  }

  /** The spans with a fragment that touches an extent. @param {Extent} extent */
  spansAt(extent) {
    const near = [...bucketsOf(extent)].flatMap((key) => [...(this.#index.get(key) ?? [])]);
    return /** @type {Span[]} */ ([...new Set(near)]).filter(({ fragments }) =>
      fragments.some(([start, end]) => start <= extent[1] && end >= extent[0]),
    );
  }

  /** Make changes, all or none, and return them as operations. @param {() => void} change */
  record(change) {
    const journal = (this.#journal = new Map());
    try {
      change();
      const touched = [...journal.keys()].flatMap((id) => [this.get(id), ...this.referrers(id)]);
      const loose = touched.flatMap((entry) =>
        entry && this.missing(entry).length ? entry.id : [],
      );
      if (loose.length) throw new Conflict(loose);
    } catch (error) {
      for (const [id, before] of journal) this.set(id, before);
      throw error;
    } finally {
      this.#journal = null;
    }
    return Array.from(journal, ([id, before]) => ({ id, before, after: this.get(id) })).filter(
      ({ before, after }) => !same(before, after),
    );
  }

  /** @param {Operation[]} operations @param {number} textLength in code points */
  apply(operations, textLength) {
    return this.record(() => {
      const conflicts = [];
      for (const operation of operations) {
        check(operation, textLength);
        const { id, before, after } = operation;
        if (same(this.get(id), before) || same(this.get(id), after)) this.set(id, after);
        else conflicts.push(id);
      }
      if (conflicts.length) throw new Conflict(conflicts);
    });
  }

  /** An entry's references to nothing, or to a kind that cannot be there. @param {Entry} entry */
  missing(entry) {
    return referencesOf(entry).filter((id) => {
      const kind = this.get(id)?.kind;
      if (entry.kind === "event" && id === entry.trigger) return kind !== "span";
      return kind !== "span" && kind !== "event" && !(kind === "relation" && isDetail(entry));
    });
  }

  /** @param {Item} item */
  #keys(item) {
    if (item.kind !== "span") return referencesOf(item);
    return item.fragments.flatMap((fragment) => [...bucketsOf(fragment)]);
  }
}

/** @param {Operation} operation @param {number} textLength */
function check({ id, before, after }, textLength) {
  if ([before, after].some((entry) => entry && entry.id !== id)) {
    throw new InvalidEdit(`The operation on ${id} holds another item.`);
  }
  for (const [start, end] of after?.kind === "span" ? after.fragments : []) {
    if (start < 0 || start > end || end > textLength) {
      throw new InvalidEdit(`The span ${start}-${end} is not within the text.`);
    }
  }
}
