// A simulated annotator who knows the gold, and works through the editor's own state modules.
// One policy serves with and without suggestions. Each selection, drag, click, key and scroll is
// one action.
/** @import { Graph } from "../../static/editor/state/graph.js" */
/** @import { Extent, Label, Link, Thing } from "../../static/editor/state/types.js" */
import { acceptAll, addLink, addSpan, remove, reshape } from "../../static/editor/state/actions.js";
import { rejectPhrase } from "../../static/editor/state/deciding.js";
import { invert } from "../../static/editor/state/entries.js";
import { labelAll } from "../../static/editor/state/occurrences.js";
import { isSymmetric, linkChoices } from "../../static/editor/state/schema.js";

/**
 * @typedef {{type: string, fragments: Extent[]}} GoldSpan
 * @typedef {{type: string, source: GoldSpan, target: GoldSpan, symmetric: boolean}} GoldLink
 * @typedef {{spans: GoldSpan[], links: GoldLink[]}} Gold
 * @typedef {object} Desk
 * @property {Graph} graph
 * @property {(change: (graph: Graph) => unknown) => unknown} edit
 * @property {() => Promise<void>} settle waits for the links that new spans bring
 */

// A laptop shows about this much of a text with its labels and arcs.
const ROW_LENGTH = 130;
const ROWS_ON_SCREEN = 10;

/** @param {GoldSpan} span */
const spanKey = ({ type, fragments }) => `${type} ${fragments}`;

/** @param {GoldLink} link */
function linkKey({ type, source, target, symmetric }) {
  const ends = [source, target].map(spanKey);
  return [type, ...(symmetric ? ends.sort() : ends)].join("|");
}

/** Where each screenful ends, in code points. @param {string} text */
function screenEnds(text) {
  const ends = [];
  let [at, rows] = [0, 0];
  for (const line of text.split("\n")) {
    const { length } = [...line];
    for (let used = 0; used < length; used += ROW_LENGTH, rows++)
      if (rows && rows % ROWS_ON_SCREEN === 0) ends.push(at + used);
    at += length + 1;
  }
  return [...ends, Infinity];
}

export class Annotator {
  actions = { scrolling: 0, spans: 0, links: 0, rejecting: 0, finishing: 0 };
  /** The ids of the suggestions that were on the screen. @type {Set<string>} */
  read = new Set();
  #end = 0;

  /** @param {Desk} desk @param {Gold} gold @param {string} pinned */
  constructor(desk, gold, pinned) {
    this.desk = desk;
    this.graph = desk.graph;
    this.gold = gold;
    this.pinned = pinned;
    this.right = new Set([...gold.spans.map(spanKey), ...gold.links.map(linkKey)]);
  }

  /** A screenful at a time: mark what is missing, then reject what is still wrong. */
  async annotate() {
    for (const end of screenEnds(this.graph.text.value)) {
      if (this.#end) this.actions.scrolling++;
      this.#end = end;
      this.#look();
      this.#markSpans();
      this.#reject("label");
      await this.desk.settle();
      this.#look();
      this.#drawLinks();
      this.#reject("link");
    }
    this.#act("finishing", 1, (graph) => acceptAll(graph, graph.undecided()));
  }

  #markSpans() {
    const missing = () => this.gold.spans.filter((s) => this.#inView(s) && !this.#labelOf(s));
    for (let spans = missing(); spans.length; spans = missing()) {
      const span = spans.find(({ type }) => type === this.pinned) ?? spans[0];
      if (span.type !== this.pinned) this.actions.spans++;
      this.pinned = span.type;
      this.#act("spans", 2 * span.fragments.length - 1, (graph) => {
        const id = addSpan(graph, span.fragments.slice(0, 1), span.type);
        if (span.fragments.length > 1) reshape(graph, graph.label(id), span.fragments);
      });
      const label = this.#labelOf(span);
      if (!label) throw new Error(`The editor did not make ${spanKey(span)}.`);
      if (span.fragments.length === 1 && this.#labellingAllPays(label))
        this.#act("spans", 1, (graph) => labelAll(graph, label));
    }
  }

  /** @param {Label} label */
  #labellingAllPays(label) {
    const { graph } = this;
    const shown = () => this.gold.spans.filter((span) => this.#labelOf(span)).length;
    const before = shown();
    const operations = graph.own.record(() => labelAll(graph, label));
    const gain = operations.length ? shown() - before : 0;
    const errs = operations.some(
      ({ after }) => after?.kind === "span" && !this.right.has(spanKey(after)),
    );
    graph.own.apply(invert(operations), graph.text.points);
    return gain > 0 && !errs;
  }

  #drawLinks() {
    for (const link of this.gold.links) {
      const [source, target] = [link.source, link.target].map((span) => this.#labelOf(span));
      if (!source || !target || ![link.source, link.target].every((s) => this.#inView(s))) continue;
      const choices = linkChoices(this.graph, source.id, target.id);
      const choice = choices.find(({ name }) => name === link.type);
      if (choice && !this.#isShown(link, source, target))
        this.#act("links", choices.length > 1 ? 2 : 1, (graph) => addLink(graph, choice));
    }
  }

  /** Members of one equivalence set are linked through each other.
   * @param {GoldLink} link @param {Label} source @param {Label} target */
  #isShown(link, source, target) {
    const reached = new Set([source.id]);
    for (const id of reached) {
      for (const other of this.graph.linksAt(this.graph.spanOf(id))) {
        if (this.#keyOf(other) === linkKey(link)) return true;
        if (other.item.kind === "equivalence" && other.type === link.type && this.#isRight(other))
          reached.add(other.source).add(other.target);
      }
    }
    return reached.has(target.id);
  }

  /** @param {"label" | "link"} kind */
  #reject(kind) {
    const wrong = () => this.#open().find((thing) => thing.kind === kind && !this.#isRight(thing));
    for (let thing = wrong(); thing; thing = wrong()) {
      const one = thing;
      const alike = one.kind === "label" ? this.graph.spansOnPhrase(one.span) : [];
      const open = alike.filter(({ id }) => !this.graph.own.item(id));
      // Rejecting a phrase takes a click and a key.
      if (one.kind === "label" && open.length > 2 && !open.some((s) => this.right.has(spanKey(s))))
        this.#act("rejecting", 2, (graph) => rejectPhrase(graph, one));
      else this.#act("rejecting", 1, (graph) => remove(graph, one));
    }
  }

  #look() {
    for (const { id } of this.#open()) this.read.add(id);
  }

  #open() {
    const things = [];
    for (const thing of this.graph.walk(0)) {
      if (!this.#inView(thing.span)) break;
      if (thing.suggested) things.push(thing);
    }
    return things;
  }

  /** @param {GoldSpan} span */
  #inView(span) {
    return span.fragments[0][0] < this.#end;
  }

  /** @param {GoldSpan} span */
  #labelOf(span) {
    const found = this.graph.spansAt(span.fragments[0]).find((s) => spanKey(s) === spanKey(span));
    return found && this.graph.label(found.id);
  }

  /** @param {Link} link */
  #keyOf(link) {
    const [source, target] = [link.source, link.target].map((id) => this.graph.spanOf(id));
    return linkKey({ type: link.type, source, target, symmetric: isSymmetric(this.graph, link) });
  }

  /** @param {Thing} thing */
  #isRight(thing) {
    return this.right.has(thing.kind === "link" ? this.#keyOf(thing) : spanKey(thing.span));
  }

  /** @param {keyof Annotator["actions"]} aim @param {number} count
   * @param {(graph: Graph) => unknown} change */
  #act(aim, count, change) {
    this.actions[aim] += count;
    this.desk.edit(change);
  }
}
