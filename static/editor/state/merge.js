// Unsaved edits, set against what another tab saved first.
/** @import { Batch, Entry, Operation } from "./types.js" */
import { discard } from "./actions.js";
import { AnnotationSet, referencesOf, roleName, same, withRole } from "./entries.js";

/** The entries that some operations point to. @param {AnnotationSet} own @param {Operation[]} operations */
export function contextOf(own, operations) {
  const ids = new Set(operations.flatMap(({ after }) => (after ? referencesOf(after) : [])));
  for (const id of ids) {
    const entry = own.get(id);
    // A set's iterator also visits what is added on the way.
    if (entry) for (const next of referencesOf(entry)) ids.add(next);
  }
  for (const { id } of operations) ids.delete(id);
  return [...ids].flatMap((id) => own.get(id) ?? []);
}

/**
 * Merge batches into the saved entries. Where both sides changed one thing, `keepMine` decides.
 * @param {Entry[]} saved @param {Batch[]} batches @param {boolean} keepMine
 * @returns {Operation[]} the way from the saved entries to the merged ones
 */
export function merge(saved, batches, keepMine) {
  const set = new AnnotationSet(saved);
  /** @type {Map<string, Operation>} */
  const net = new Map();
  for (const operation of batches.flatMap((batch) => batch.operations)) {
    net.set(operation.id, { ...(net.get(operation.id) ?? operation), after: operation.after });
  }
  // What may be put back when something still points to it.
  const spare = new AnnotationSet(keepMine ? batches.flatMap((batch) => batch.context) : saved);
  if (keepMine) for (const { id, after } of net.values()) spare.set(id, after);

  return set.record(() => {
    for (const { id, before, after } of net.values()) {
      const theirs = set.get(id);
      if (same(before, after)) continue;
      if (same(theirs, before)) set.set(id, after);
      else set.set(id, mergeRoles(before, after, theirs) ?? (keepMine ? after : theirs));
    }
    const tried = new Set();
    for (;;) {
      const missing = [...set.entries.values()].flatMap((entry) => set.missing(entry));
      if (!missing.length) return;
      for (const id of new Set(missing)) {
        const item = !tried.has(id) && spare.item(id);
        tried.add(id);
        if (item) set.put(item);
        else discard(set, id);
      }
    }
  });
}

/**
 * Roles are separate edits to a person, though one event holds them all.
 * @param {Entry | null} before @param {Entry | null} mine @param {Entry | null} theirs
 */
function mergeRoles(before, mine, theirs) {
  if (before?.kind !== "event" || mine?.kind !== "event" || theirs?.kind !== "event") return null;
  if (mine.type !== before.type && theirs.type !== before.type && mine.type !== theirs.type)
    return null;
  const [had, have] = [before, mine].map((event) => new Set(event.arguments?.map(String)));
  let roles = (theirs.arguments ?? []).filter(
    (role) => have.has(String(role)) || !had.has(String(role)),
  );
  for (const role of mine.arguments ?? []) {
    if (!had.has(String(role))) roles = withRole(roles, roleName(role[0]), role[1]);
  }
  return { ...(mine.type === before.type ? theirs : mine), arguments: roles };
}

/**
 * Where the two ways to merge differ. With no such place there is no real conflict.
 * @param {Entry[]} saved @param {Batch[]} batches
 */
export function clashesOf(saved, batches) {
  const [mine, theirs] = [true, false].map((keepMine) => {
    const set = new AnnotationSet(saved);
    for (const { id, after } of merge(saved, batches, keepMine)) set.set(id, after);
    return set;
  });
  const ids = new Set([...mine.entries.keys(), ...theirs.entries.keys()]);
  return { mine, theirs, ids: [...ids].filter((id) => !same(mine.get(id), theirs.get(id))) };
}
