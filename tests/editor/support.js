import fc from "fast-check";

import * as actions from "../../static/editor/state/actions.js";
import {
  acceptAbove,
  nextBoundary,
  rejectPhrase,
  restore,
} from "../../static/editor/state/deciding.js";
import { AnnotationSet, Conflict } from "../../static/editor/state/entries.js";
import { ApiError } from "../../static/editor/state/api.js";
import { linkChoices, plainType, Schema } from "../../static/editor/state/schema.js";
import { Session } from "../../static/editor/state/session.js";

fc.configureGlobal({ seed: 7, numRuns: Number(process.env.RUNS ?? 150) });

// Browsers have this, and Node from version 21.
Map.groupBy ??= (items, keyOf) => {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
};

const role = (name, most) => ({ name, allowed: [], seen: [], least: 0, most });
const spanType = (name, roles) => ({
  ...plainType(name),
  event: Boolean(roles),
  roles: roles ?? [],
});
const relationType = (name, more) => ({
  ...plainType(name),
  symmetric: false,
  transitive: false,
  roles: ["Arg1", "Arg2"],
  allowed: [],
  seen: [],
  ...more,
});

export const schema = new Schema({
  spans: [
    spanType("Material"),
    spanType("Task"),
    spanType("Action", [role("Theme", null), role("Site", 1)]),
  ],
  relations: [
    relationType("Uses"),
    relationType("Part-of", { allowed: [{ sources: ["Material"], targets: ["Material"] }] }),
    relationType("Same", { symmetric: true, transitive: true }),
  ],
  attributes: [{ name: "Negated", targets: [], values: [], default: "" }],
  overlaps: [],
});

export const TEXT = "Heat zinc and iron in the furnace, then cool the alloy in argon.";

export function span(id, word, type = "Material") {
  const start = TEXT.indexOf(word);
  return { kind: "span", id, type, fragments: [[start, start + word.length]] };
}

export const SUGGESTED = [
  span("heat", "Heat", "Action"),
  span("zinc", "zinc"),
  span("iron", "iron"),
  span("furnace", "furnace"),
  span("alloy", "alloy"),
  {
    kind: "event",
    id: "heating",
    type: "Action",
    trigger: "heat",
    arguments: [
      ["Theme", "zinc"],
      ["Theme2", "iron"],
    ],
  },
  { kind: "relation", id: "part", type: "Part-of", source: "zinc", target: "alloy" },
  { kind: "relation", id: "uses", type: "Uses", source: "heating", target: "furnace" },
  { kind: "equivalence", id: "same", type: "Same", members: ["zinc", "iron", "alloy"] },
  { kind: "attribute", id: "negated", type: "Negated", target: "heating" },
  { kind: "note", id: "note", type: "AnnotatorNotes", target: "part", text: "Check" },
].map((item) => ({ ...item, origin: "suggested", model: 3, confidence: 0.8 }));

export const hint = (words, type, confidence) => [
  ...span("", words).fragments[0],
  type,
  confidence,
];

const EXTRAS = {
  hints: { spans: [hint("zinc and", "Task", 0.2), hint("the furnace", "Action", 0.1)] },
};

/** The edits endpoint in memory, on the rules that the shared fixtures hold to the real one's. */
export class Server {
  user = 1;
  revision = 0;

  constructor(entries = [], items = [], text = TEXT) {
    this.set = new AnnotationSet(entries);
    this.items = items;
    this.text = text;
  }

  get saved() {
    return JSON.parse(
      JSON.stringify({ revision: this.revision, entries: [...this.set.entries.values()] }),
    );
  }

  open(extras = EXTRAS) {
    const data = {
      id: 1,
      name: "test",
      text: this.text,
      suggestions: { items: this.items, ...extras },
      ...this.saved,
    };
    return new Session(data, schema, this, () => {});
  }

  async request(id, action, { base_revision: base, operations }) {
    try {
      this.set.apply(JSON.parse(JSON.stringify(operations)), this.text.length);
    } catch (error) {
      throw error instanceof Conflict ? new ApiError(409, this.saved) : error;
    }
    return base === this.revision++ ? { revision: this.revision } : this.saved;
  }
}

export const steps = (most) =>
  fc.array(fc.tuple(fc.nat(14), fc.nat(999), fc.nat(999), fc.nat(999)), {
    maxLength: most,
    size: "max",
  });

/** Make the edit that four random numbers stand for, if it is possible. */
export function act(session, [verb, a, b, c]) {
  const { graph } = session;
  const pick = (items, n) => items[n % items.length];
  const things = [...graph.walk(0)];
  const [labels, links] = ["label", "link"].map((wanted) =>
    things.filter(({ kind }) => kind === wanted),
  );
  const words = [...graph.text.value.matchAll(/\w+/g)].map((m) => [m.index, m.index + m[0].length]);
  const type = pick([...schema.spans.keys()], c);
  const [thing, label, other, link] = [
    pick(things, a),
    pick(labels, a),
    pick(labels, b),
    pick(links, a),
  ];
  const choice = (source, target, replaced) =>
    pick(linkChoices(graph, source, target, replaced), c);
  session.edit(() => {
    if (verb < 2 || !label) actions.addSpan(graph, [pick(words, b)], type);
    else if (verb === 2) actions.accept(graph, thing.item.id);
    else if (verb === 3) actions.remove(graph, thing);
    else if (verb === 4) actions.retype(graph, label, type);
    else if (verb === 5) actions.reshape(graph, label, [pick(words, b), pick(words, c)]);
    else if (verb < 9 && label !== other) actions.addLink(graph, choice(label.id, other.id));
    else if (verb === 9 && link && link.source !== other.id)
      actions.relink(graph, link, choice(link.source, other.id, link));
    else if (verb === 10 && c % 4 === 0) actions.acceptAll(graph, graph.undecided());
    else if (verb === 11) nextBoundary(graph, label);
    else if (verb === 12) restore(graph, pick(graph.suggestions.rejected(), a)?.id ?? "");
    else if (verb === 13) c % 4 ? rejectPhrase(graph, label) : acceptAbove(graph);
    else if (verb === 14) {
      const [start, end] = [pick(words, b), pick(words, b + (a % 4))]
        .flat()
        .sort((x, y) => x - y)
        .filter((_, at) => at % 3 === 0);
      actions.addSpan(graph, [[start, end]], type);
    }
  });
}
