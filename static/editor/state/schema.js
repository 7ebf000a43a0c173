/** @import { DrawnType, RelationType, SchemaData } from "./types.js" */
import { roleName } from "./entries.js";

/** An empty list takes every name. @param {string[]} names @param {string} name */
export function admits(names, name) {
  return !names.length || names.includes(name);
}

/** @param {RelationType} type @param {string} source @param {string} target */
export function allows({ allowed, symmetric }, source, target) {
  /** @param {string} from @param {string} to */
  const fits = (from, to) => allowed.some((e) => admits(e.sources, from) && admits(e.targets, to));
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
  constructor({ spans, relations, attributes }) {
    this.spans = new Map(spans.map((type) => [type.name, type]));
    this.relations = new Map(relations.map((type) => [type.name, type]));
    this.attributes = attributes;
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

  /** The declared name of a stored role, which may carry a repeat's number. @param {string} role */
  roleName(role) {
    return this.roles.has(role) ? role : roleName(role);
  }

  /** @param {string} type */
  attributesOf(type) {
    return this.attributes.filter(({ targets }) => admits(targets, type));
  }
}
