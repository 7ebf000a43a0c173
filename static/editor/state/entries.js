/** @import { Detail, Entry, Extent, Span } from "./types.js" */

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

/** @param {Entry} entry @returns {entry is Detail} */
export function isDetail(entry) {
  return entry.kind === "attribute" || entry.kind === "reference" || entry.kind === "note";
}

/** Whether a stored entry has a suggestion's id. @param {Entry} entry */
export function wasSuggested({ origin }) {
  return origin === "accepted" || origin === "bulk-accepted" || origin === "corrected";
}

/** @param {Span} span @returns {Extent} */
export function extentOf({ fragments }) {
  return fragments.reduce((a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])]);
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
