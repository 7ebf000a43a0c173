/** @import { Graph } from "../state/graph.js" */
/** @import { Thing } from "../state/types.js" */
import { nameOf } from "../state/describe.js";
import { typeOf } from "../state/schema.js";
import { h } from "./dom.js";

/** A thing's type, drawn outside the text as it is inside. @param {Graph} graph @param {Thing} thing */
export function chipOf(graph, thing, suggested = thing.suggested) {
  const look = `chip${suggested ? " suggested" : ""}${thing.kind === "label" ? "" : " link"}`;
  return h("span", { class: look, colour: typeOf(graph, thing).colour }, nameOf(graph, thing));
}
