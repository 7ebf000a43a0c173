/** @import { Editor } from "../editor.js" */
import { labelSelection, pin } from "./annotate.js";
import { COMMANDS, perform } from "./commands.js";
import { adoptSelection } from "./keyboard.js";

const CONTROL = "[data-command], [data-type]";

/** The buttons around the text. @param {Editor} editor */
export function listenToControls(editor) {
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
    const command = COMMANDS[name];
    if (!command.when || command.when(editor)) perform(editor, command);
  });
}
