// The bars above and below the text.
/** @import { Editor } from "../editor.js" */
import { COMMANDS } from "../input/commands.js";
import { originOf, wordsOf } from "../state/describe.js";
import { problemOf, titleOf } from "../state/schema.js";
import { shorten } from "../state/text.js";
import { chipOf } from "./chip.js";
import { keyCaps } from "./dialogs.js";
import { byId, fill, h, setText } from "./dom.js";

/** Drawn before the text, whose room it decides. @param {Editor} editor */
export function drawPalette(editor) {
  const { schema_url: schemaUrl } = editor.project;
  const types = editor.schema.offered.map((type) =>
    h(
      "button",
      {
        class: "type",
        "data-type": type.name,
        colour: type.colour,
        title: "Label the selection or, with none, pin this type",
      },
      h("i", { class: "swatch" }),
      titleOf(type),
      type.key && h("kbd", {}, type.key),
    ),
  );
  const advice = schemaUrl
    ? h("a", { href: schemaUrl }, "Add some to the schema")
    : "Ask an admin to add some";
  fill(
    byId("palette"),
    ...(types.length
      ? types
      : [h("span", { class: "muted" }, "This project has no span types. ", advice, ".")]),
  );
}

/** @param {Editor} editor */
export function toolbar(editor) {
  const types = byId("palette").querySelectorAll("button");
  const pages = document.querySelectorAll("[data-page]");
  return () => {
    const { data, done, undone } = editor.session;
    for (const button of types) button.ariaPressed = String(button.dataset.type === editor.pinned);
    const enabled = {
      previous: data.previous,
      next: data.next,
      undo: done.length,
      redo: undone.length,
    };
    for (const [name, on] of Object.entries(enabled))
      byId(`${name}-button`).toggleAttribute("disabled", !on);
    const status = byId("document-status");
    status.className = `badge ${data.status}`;
    setText(
      status,
      data.status === "gold" && !data.finished && !data.notice
        ? `gold; ${editor.mode === "review" ? "Approve" : "Done"} updates it`
        : data.status.replace("review", "to review"),
    );
    for (const link of pages)
      link.setAttribute(
        "href",
        `${editor.project.url}documents/${data.id}/${link.getAttribute("data-page")}`,
      );
    byId("notice").hidden = !data.notice;
    setText(byId("notice"), data.notice);
  };
}

/** The bar below the text: what is focused, and what can be done with it. @param {Editor} editor */
export function actionBar(editor) {
  let shown = "";
  return () => {
    const { graph, thing, selection, aim, pinned } = editor;
    const offered = Object.entries(COMMANDS).filter(
      ([, { button, rare, when }]) =>
        button && !(rare && thing?.suggested) && (!when || when(editor)),
    );
    const problem = thing && problemOf(graph, thing);
    let hint = pinned
      ? `${pinned} is pinned: select words to label them.`
      : "Select words to label them. Drag from one label to another to link them.";
    if (editor.mode === "view") hint = "Click an annotation to see where it came from.";
    if (selection) hint = `“${shorten(graph.text.value.slice(...selection), 80)}”`;
    const subject = h(
      "div",
      {},
      aim && h("strong", {}, aim.prompt),
      thing && chipOf(graph, thing),
      h(
        "span",
        { class: thing || selection ? "words" : "words muted", dir: "auto" },
        thing ? wordsOf(graph, thing) : hint,
      ),
      thing &&
        h(
          "span",
          { class: problem ? "origin danger" : "origin muted" },
          problem || originOf(graph, thing),
        ),
    );
    const signature = subject.innerHTML + offered.map(([name]) => name);
    if (signature === shown) return;
    shown = signature;
    fill(byId("subject"), ...subject.childNodes);
    fill(
      byId("actions"),
      ...offered.map(([name, { button, keys, does }]) =>
        h(
          "button",
          { class: name === "accept" ? "primary" : "quiet", "data-command": name, title: does },
          editor.mode === "review" && name === "accept" ? "Pick" : button,
          keyCaps(keys[0], true),
        ),
      ),
    );
  };
}
