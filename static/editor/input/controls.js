/** @import { Editor } from "../editor.js" */
import { byId } from "../view/dom.js";
import { labelSelection, pin } from "./annotate.js";
import { COMMANDS, perform } from "./commands.js";
import { adoptSelection } from "./keyboard.js";

const CONTROL = "[data-command], [data-type]";
const BUTTON = `${CONTROL}, #picker li, #dialog button`;
const REPEATABLE = ["undo", "redo", "previous", "next", "suggestion"];

/**
 * A button acts before a double click is over. The second click would land on what took its place:
 * another button, a word, or Done for the next document.
 */
function ignoreSecondClicks() {
  let spent = false;
  for (const type of /** @type {const} */ (["mousedown", "click", "dblclick"])) {
    addEventListener(
      type,
      (event) => {
        if (event.detail < 2) {
          const button = event.target instanceof Element && event.target.closest(BUTTON);
          if (type === "mousedown")
            spent =
              button instanceof HTMLElement && !REPEATABLE.includes(button.dataset.command ?? "");
        } else if (spent) {
          event.preventDefault();
          event.stopPropagation();
        }
      },
      { capture: true },
    );
  }
}

/** The buttons around the text. @param {Editor} editor */
export function listenToControls(editor) {
  ignoreSecondClicks();
  // A click leaves the selection and the keyboard with the text.
  document.addEventListener("mousedown", (event) => {
    if (!(event.target instanceof Element)) return;
    if (!event.target.closest("#picker")) editor.picker.close();
    if (!event.target.closest(CONTROL)) return;
    event.preventDefault();
    editor.sheet.element.focus({ preventScroll: true });
  });
  document.addEventListener("click", ({ target }) => {
    const control = target instanceof Element && target.closest(CONTROL);
    if (!(control instanceof HTMLElement)) return;
    const { command: name = "", type } = control.dataset;
    // These buttons are about to be replaced, which would drop the focus.
    if (control.closest("#actions, #suggestion-actions"))
      editor.sheet.element.focus({ preventScroll: true });
    adoptSelection(editor);
    if (type) return (editor.selection ? labelSelection : pin)(editor, type);
    if (control.closest("#more")) byId("more").hidePopover();
    const command = COMMANDS[name];
    if (!command.when || command.when(editor)) perform(editor, command);
  });
}
