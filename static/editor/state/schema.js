// The schema, and what it says about the things in a document.
/** @import { Graph } from "./graph.js" */
/** @import { DrawnType, Ends, Item, Label, Link, LinkChoice, RelationType, SchemaData, Thing } from "./types.js" */
import { extentOf, roleName } from "./entries.js";

/** An empty list takes every name. @param {string[]} names @param {string} name */
export function admits(names, name) {
  return !names.length || names.includes(name);
}

/** @param {Ends} ends @param {string} source @param {string} target */
function fit({ sources, targets }, source, target) {
  return admits(sources, source) && admits(targets, target);
}

/** @param {RelationType} type @param {string} source @param {string} target */
export function allows({ allowed, symmetric }, source, target) {
  /** @param {string} from @param {string} to */
  const fits = (from, to) => allowed.some((ends) => fit(ends, from, to));
  return !allowed.length || fits(source, target) || (symmetric && fits(target, source));
}

/** @param {string} name @returns {DrawnType} */
export function plainType(name) {
  return { name, label: "", short: "", colour: "", key: "" };
}

/** @param {DrawnType} type */
export function titleOf(type) {
  return type.label || type.name;
}

export class Schema {
  /** @param {SchemaData} data */
  constructor({ spans, relations, attributes, overlaps }) {
    this.spans = new Map(spans.map((type) => [type.name, type]));
    this.relations = new Map(relations.map((type) => [type.name, type]));
    this.attributes = attributes;
    this.overlaps = overlaps;
    /** Roles are drawn and picked like relation types, so each gets a key that none of those has.
     * @type {Map<string, DrawnType>} */
    this.roles = new Map();
    const taken = new Set(relations.map((type) => type.key));
    for (const name of new Set(spans.flatMap((type) => type.roles.map((role) => role.name)))) {
      const keys = `${name.toLowerCase()}1234567890`.match(/[a-z0-9]/g) ?? [];
      const key = keys.find((candidate) => !taken.has(candidate)) ?? "";
      taken.add(key);
      this.roles.set(name, { ...plainType(name), key });
    }
  }

  /** The span types that a person may choose. */
  get offered() {
    return [...this.spans.values()].filter(({ retired }) => !retired);
  }

  /** The declared name of a stored role, which may carry a repeat's number. @param {string} role */
  roleName(role) {
    return this.roles.has(role) ? role : roleName(role);
  }

  /** Whether a link of this type may join spans of these. @param {Item["kind"]} kind
   * @param {string} type @param {string} from @param {string} to */
  allowsLink(kind, type, from, to) {
    if (kind === "role" || kind === "event") {
      const role = this.spans.get(from)?.roles.find(({ name }) => name === type);
      return Boolean(role && admits(role.allowed, to));
    }
    const relation = this.relations.get(type);
    return Boolean(relation && allows(relation, from, to));
  }

  /** Whether one type may lie in, equal or cross another. @param {string} type @param {string} other
   * @param {string} way */
  allowsOverlap(type, other, way) {
    return (
      !this.overlaps.length ||
      this.overlaps.some(
        ({ ends, ways }) =>
          admits(ways, way) &&
          (fit(ends, type, other) || (way !== "contain" && fit(ends, other, type))),
      )
    );
  }

  /** @param {string} type */
  attributesOf(type) {
    return this.attributes.filter(({ targets }) => admits(targets, type));
  }
}

/** @param {Thing} thing */
export function isRole(thing) {
  return thing.kind === "link" && (thing.item.kind === "event" || thing.item.kind === "role");
}

/** @param {Graph} graph @param {Thing} thing */
export function typeOf({ schema }, thing) {
  const types =
    thing.kind === "label" ? schema.spans : isRole(thing) ? schema.roles : schema.relations;
  return types.get(thing.type) ?? plainType(thing.type);
}

/** @param {Graph} graph @param {Thing} thing */
export function isSymmetric({ schema }, thing) {
  if (thing.kind !== "link" || isRole(thing)) return false;
  return thing.item.kind === "equivalence" || Boolean(schema.relations.get(thing.type)?.symmetric);
}

/**
 * The link types allowed from one label to another, those seen in the data first.
 * @param {Graph} graph @param {string} source @param {string} target
 * @param {Link} [replaced] a link that is being changed, and so leaves room in its role
 * @returns {LinkChoice[]}
 */
export function linkChoices(graph, source, target, replaced) {
  const [from, to] = [graph.label(source), graph.label(target)];
  if (from.id === to.id) return [];
  const relations = [...graph.schema.relations.values()]
    .filter((type) => !type.retired && allows(type, from.type, to.type))
    .map((type) => ({
      type,
      role: false,
      seen: type.seen.some(([a, b]) => a === from.type && b === to.type),
    }));
  const roles = (graph.schema.spans.get(from.type)?.roles ?? [])
    .filter(({ name, allowed, most }) => {
      const freed = replaced?.item.id === from.id && replaced.type === name;
      return (
        admits(allowed, to.type) &&
        countRole(graph, from, name) - Number(freed) < (most ?? Infinity)
      );
    })
    .map(({ name, seen }) => ({
      type: graph.schema.roles.get(name) ?? plainType(name),
      role: true,
      seen: seen.includes(to.type),
    }));
  return [...roles, ...relations]
    .sort((a, b) => Number(b.seen) - Number(a.seen))
    .map(({ type, role }) => ({ ...type, role, source, target }));
}

/** How a thing breaks the schema, or what a comment says of it, or "".
 * @param {Graph} graph @param {Thing} thing */
export function problemOf(graph, thing) {
  const place = thing.kind === "label" && graph.comments.length && String(extentOf(thing.span));
  const comment = graph.comments.find((one) =>
    one.item
      ? [thing.item.id, place && thing.span.id].includes(one.item)
      : String(one.place) === place,
  );
  return breachOf(graph, thing) || (comment?.text ?? "");
}

/** @param {Graph} graph @param {Thing} thing */
function breachOf(graph, thing) {
  const { schema } = graph;
  const unknown = `The schema has no type ${thing.type}.`;
  if (thing.kind === "detail") {
    const { item } = thing;
    if (item.kind !== "attribute") return "";
    const owner = graph.item(item.target)?.type ?? "";
    const type = schema.attributesOf(owner).find(({ name }) => name === item.type);
    const fits = type && (item.value ? type.values.includes(item.value) : !type.values.length);
    return fits ? "" : `The schema does not allow this ${item.type} on ${owner}.`;
  }
  if (thing.kind === "label") {
    const type = schema.spans.get(thing.type);
    if (!type) return unknown;
    for (const { name, least, most } of thing.suggested ? [] : type.roles) {
      const count = countRole(graph, thing, name);
      if (count < least) return `It needs at least ${least} ${name}.`;
      if (count > (most ?? count)) return `It takes at most ${most} ${name}.`;
    }
    return overlapProblem(graph, thing);
  }
  const [from, to] = [graph.label(thing.source).type, graph.label(thing.target).type];
  const forbidden = `The schema does not allow ${thing.type} from ${from} to ${to}.`;
  if (!isRole(thing) && !schema.relations.has(thing.type)) return unknown;
  return schema.allowsLink(thing.item.kind, thing.type, from, to) ? "" : forbidden;
}

/**
 * As in brat, the rules are for entities, and the trigger of an event may overlap anything. Of
 * nested spans, only the inner one is at fault. @param {Graph} graph @param {Label} label
 */
function overlapProblem(graph, { item, span }) {
  if (!graph.schema.overlaps.length || item.kind === "event") return "";
  const [start, end] = extentOf(span);
  for (const other of graph.own.spansAt([start, end])) {
    const [from, to] = extentOf(other);
    const [inside, around] = [from <= start && end <= to, start <= from && to <= end];
    if (other.id === span.id || from >= end || to <= start || (around && !inside)) continue;
    const way = around ? "equal" : inside ? "contain" : "cross";
    const allowed = graph.schema.allowsOverlap(span.type, other.type, way);
    if (!allowed && graph.labelsOn(other)[0].item.kind === "span")
      return `The schema does not allow ${span.type} to overlap ${other.type} in this way.`;
  }
  return "";
}

/** @param {Graph} graph @param {Label} label @param {string} name */
function countRole({ schema }, { item }, name) {
  const roles = (item.kind === "event" && item.arguments) || [];
  return roles.filter(([role]) => schema.roleName(role) === name).length;
}
