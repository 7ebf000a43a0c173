/** @import { Editor } from "../../editor.js" */
/** @import { Command } from "./command.js" */
import { byId } from "../../view/dom.js";
import { showSidebar, sidebarTab } from "../../view/sidebar.js";
import { comment, passOn } from "../commenting.js";
import { finish, travel } from "../workflow.js";
import { grouped } from "./command.js";

/** @param {Editor} editor */
const canChange = ({ mode }) => mode !== "view";

/** @param {boolean} acceptAll @returns {Pick<Command, "once" | "anywhere" | "when" | "run">} */
export const finishing = (acceptAll) => ({
  once: true,
  anywhere: true,
  when: canChange,
  run: (editor) => {
    editor.sheet.element.focus({ preventScroll: true });
    return finish(editor, acceptAll);
  },
});

/** Show a tab of the side panel and focus something in it. @param {Editor} editor @param {string} tab
 * @param {string} selector */
export function enterSidebar(editor, tab, selector) {
  showSidebar(tab);
  for (const panel of editor.panels) panel();
  if (selector)
    /** @type {HTMLElement | null} */ (byId("sidebar").querySelector(selector))?.focus();
}

/** @param {string} tab @param {string} selector @returns {Command["run"]} */
export const turnSidebar = (tab, selector) => (editor, chord) => {
  if (sidebarTab() !== tab) return enterSidebar(editor, tab, chord && selector);
  showSidebar("");
  editor.sheet.element.focus();
};

export const DOCUMENT = grouped("Document", {
  undo: { does: "Undo", keys: ["Ctrl+z"], run: (editor) => travel(editor, -1) },
  redo: { does: "Redo", keys: ["Ctrl+Shift+z", "Ctrl+y"], run: (editor) => travel(editor, 1) },
  finish: { does: "Mark done, or approve, and go on", keys: ["Ctrl+Enter"], ...finishing(false) },
  comment: {
    does: "Ask the reviewer; in a review, comment",
    keys: ["Shift+q"],
    when: canChange,
    run: comment,
  },
  passOn: { does: "Skip; in a review, send back", keys: ["Shift+k"], when: canChange, run: passOn },
  annotations: {
    does: "Show or hide the list of annotations",
    keys: ["Shift+i"],
    run: turnSidebar("annotations", "#list-query"),
  },
  guidelines: {
    does: "Show or hide the guidelines",
    keys: ["Shift+g"],
    run: turnSidebar("guidelines", "#guidelines"),
  },
});
