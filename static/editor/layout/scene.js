/** @import { Graph } from "../state/graph.js" */
/** @import { Link, Thing } from "../state/types.js" */
/** @import { Arc, Block, Look, Mark, Measure, Scene } from "./types.js" */
import {
  confidenceOf,
  detailText,
  nameOf,
  originOf,
  quoteOf,
  sayersOf,
} from "../state/describe.js";
import { isSymmetric, problemOf, titleOf, typeOf } from "../state/schema.js";
import { shorten } from "../state/text.js";

const PADDING = { label: 12, caption: 8 };
const LONG_TITLE = 14;

/**
 * What there is to draw on a block, with the width of each label.
 * @param {Graph} graph @param {Block} block @param {Measure} measure @returns {Scene}
 */
export function sceneOf(graph, block, measure) {
  const { value } = graph.text;
  /** @type {Mark[]} */
  const marks = [];
  /** @type {Arc[]} */
  const arcs = [];
  /** @type {Map<string, number>} */
  const anchors = new Map();
  /** @type {Map<string, Link>} */
  const links = new Map();
  /** @param {string} text @param {"label" | "caption"} font */
  const words = (text, font) => ({
    text,
    width: text ? Math.ceil(measure(text, font)) + PADDING[font] : 0,
  });

  for (const span of graph.spansAt(graph.text.toPoints([block.start, block.end]))) {
    const fragments = span.fragments
      .map((part) => graph.text.toUnits(part))
      .sort((a, b) => a[0] - b[0]);
    graph.labelsOn(span).forEach((label, place) => {
      const { look, text } = appearanceOf(graph, label);
      let previous = -1;
      fragments.forEach(([from, to], part) => {
        const [start, end] = [Math.max(from, block.start), Math.min(to, block.end)];
        if (start > end || (start === end && /\S/.test(value.slice(from, to)))) return;
        const first = !part && !/\S/.test(value.slice(from, start));
        if (first) anchors.set(label.id, marks.length);
        if (previous >= 0) {
          const classes = `${look.classes} joint`;
          arcs.push({
            ...look,
            classes,
            from: previous,
            to: marks.length,
            arrow: false,
            caption: words("", "caption"),
            stubs: null,
          });
        }
        previous = marks.length;
        const shown = first ? text : `… ${shortTitle(graph, label)}`;
        marks.push({
          ...look,
          ...words(shown, "label"),
          start,
          end,
          span: first && !place ? span.id : "",
        });
      });
    });
    for (const link of graph.linksAt(span)) links.set(link.id, link);
  }

  for (const link of links.values()) {
    const [from, to] = [anchors.get(link.source) ?? -1, anchors.get(link.target) ?? -1];
    if (from < 0 && to < 0) continue;
    const { look, text } = appearanceOf(graph, link);
    const arrow = !isSymmetric(graph, link);
    /** @param {string} sign @param {string} other */
    const stub = (sign, other) =>
      words(`${text} ${arrow ? sign : "↔"} ${quoteOf(graph, other, 24)}`, "caption");
    arcs.push({
      ...look,
      from,
      to,
      arrow,
      caption: words(text, "caption"),
      stubs: [stub("→", link.target), stub("←", link.source)],
    });
  }
  return { marks, arcs };
}

/** @param {Graph} graph @param {Thing} thing */
function shortTitle(graph, thing) {
  const type = typeOf(graph, thing);
  return shorten(type.short && titleOf(type).length > LONG_TITLE ? type.short : titleOf(type), 30);
}

/** @param {Graph} graph @param {Thing} thing @returns {{look: Look, text: string}} */
function appearanceOf(graph, thing) {
  const details = graph.detailsOf(thing);
  const problem = [thing, ...details].map((part) => problemOf(graph, part)).find(Boolean);
  const attributes = details.flatMap(({ item, suggested }) =>
    item.kind === "attribute"
      ? `${item.value || item.type}${suggested && !thing.suggested ? "?" : ""}`
      : [],
  );
  const sayers = thing.suggested && sayersOf(graph, thing);
  const text = [
    problem && "!",
    shortTitle(graph, thing),
    attributes.length && `[${shorten(attributes.join(", "), 28)}]`,
    details.some(({ item }) => item.kind === "reference") && "#",
    details.some(({ item }) => item.kind === "note") && "¶",
    thing.suggested && (confidenceOf(thing) || (sayers && `· ${shorten(sayers, 12)}`) || "?"),
  ];
  const title = [
    `${nameOf(graph, thing)}. ${originOf(graph, thing)}`,
    ...details.map(({ item }) => detailText(item)),
    problem,
  ];
  return {
    text: text.filter(Boolean).join(" "),
    look: {
      id: thing.id,
      colour: typeOf(graph, thing).colour,
      classes: `${thing.suggested ? " suggested" : ""}${problem ? " flagged" : ""}`,
      title: title.filter(Boolean).join("\n"),
    },
  };
}
