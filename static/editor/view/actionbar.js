/** @import { Editor } from "../editor.js" */
import { COMMANDS } from "../input/commands.js";
import { nameOf, originOf, wordsOf } from "../state/describe.js";
import { problemOf, typeOf } from "../state/rules.js";
import { shorten } from "../state/text.js";
import { byId, fill, h } from "./dom.js";
import { keyCaps } from "./help.js";

/** The bar below the text: what is focused, and what can be done with it. @param {Editor} editor */
export function actionBar(editor) {
  let shown = "";
  return () => {
    const { graph, thing, selection, aim, pinned } = editor;
    const offered = Object.entries(COMMANDS).filter(([, { button, when }]) => button && (!when || when(editor)));
    const problem = thing && problemOf(graph, thing);
    let hint = pinned ? `${pinned} is pinned: select words to label them.` : "Select words to label them. Drag from one label to another to link them.";
    if (selection) hint = `“${shorten(graph.text.value.slice(...selection), 80)}”`;
    const subject = h(
      "div",
      {},
      aim && h("strong", {}, aim.prompt),
      thing && h("span", { class: `chip${thing.suggested ? " suggested" : ""}`, colour: typeOf(graph, thing).colour }, nameOf(graph, thing)),
      h("span", { class: thing || selection ? "words" : "words muted", dir: "auto" }, thing ? wordsOf(graph, thing) : hint),
      thing && h("span", { class: problem ? "origin danger" : "origin muted" }, problem || originOf(thing)),
    );
    const signature = subject.innerHTML + offered.map(([name]) => name);
    if (signature === shown) return;
    shown = signature;
    fill(byId("subject"), ...subject.childNodes);
    fill(
      byId("actions"),
      ...offered.map(([name, { button, keys, does }]) =>
        h("button", { class: name === "accept" ? "primary" : "quiet", "data-command": name, title: does }, button, keyCaps(keys[0], true)),
      ),
    );
  };
}
