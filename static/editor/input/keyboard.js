/** @import { Editor } from "../editor.js" */
import { dialogIsOpen } from "../view/dialogs.js";
import { labelSelection, retypeLabel, retypeLink } from "./annotate.js";
import { COMMANDS, perform } from "./commands.js";
import { goOn } from "./reviewing.js";

/**
 * A key press as the commands write it. Shift is left out where it only makes a sign, as in `?`.
 * @param {KeyboardEvent} event
 */
function chordOf(event) {
  const { code, shiftKey } = event;
  const typed = event.getModifierState("AltGraph");
  let key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  // Other alphabets, and Option on a Mac, give other characters for the same keys.
  if (/^Key/.test(code) && /^[^ -~]$/.test(key)) key = code[3].toLowerCase();
  if (event.altKey && shiftKey) key = { Comma: "<", Period: ">" }[code] ?? key;
  const sign = /^[^a-z]$/.test(key);
  const held = [
    (event.ctrlKey || event.metaKey) && !typed && "Ctrl",
    event.altKey && !typed && !"[]".includes(key) && "Alt",
    shiftKey && !sign && "Shift",
  ];
  return [...held.filter(Boolean), key].join("+");
}

/** Take over a selection that touch, a screen reader or caret browsing made. @param {Editor} editor */
export function adoptSelection(editor) {
  const native = editor.sheet.selected();
  const extent =
    native && String(native) !== String(editor.selection) && editor.graph.text.snap(native);
  if (extent) editor.select(extent);
}

/** @param {Editor} editor @param {string} key */
function pressTypeKey(editor, key) {
  const { aim, thing, selection, stepping } = editor;
  const type = editor.schema.offered.find((candidate) => candidate.key === key);
  const steps = editor.session.done.length;
  if (aim) {
    if (thing?.kind === "label" && aim.fits?.(thing)) aim.take(key);
  } else if (thing?.kind === "link") retypeLink(editor, thing, key);
  else if (type && selection) labelSelection(editor, type.name);
  else if (type && thing?.kind === "label") retypeLabel(editor, thing.id, type.name);
  if (stepping && !aim && editor.thing && editor.session.done.length > steps)
    goOn(editor, editor.thing);
}

/** @param {Editor} editor */
export function listenToKeys(editor) {
  document.addEventListener("keydown", (event) => {
    const { target } = event;
    if (dialogIsOpen() || event.isComposing || !event.key || !(target instanceof Element)) return;
    const chord = chordOf(event);
    if (editor.picker.isOpen && editor.picker.handle(event, chord)) return;

    const inText =
      editor.picker.isOpen || target === editor.sheet.element || target === document.body;
    const typing =
      !inText && target.matches("input:not([type=checkbox], [type=range]), textarea, select");
    if (!inText && chord === "Escape") return editor.sheet.element.focus({ preventScroll: true });
    if (!inText && /^(Enter|Arrow| )/.test(chord)) return;
    if (!typing) adoptSelection(editor);
    const command = Object.values(COMMANDS).find(
      ({ keys, when, anywhere }) =>
        keys.includes(chord) &&
        (!typing || (anywhere && chord.length > 1)) &&
        (!when || when(editor)),
    );
    const typeKey = !typing && /^[a-z0-9]$/.test(chord);
    if (!command && !typeKey) return;
    event.preventDefault();
    if (event.repeat && (!command || command.once)) return;
    editor.picker.close();
    if (command) perform(editor, command, chord);
    else pressTypeKey(editor, chord);
  });

  // Rows are separate elements, so the browser would put a line break after each.
  document.addEventListener("copy", (event) => {
    if (document.activeElement !== editor.sheet.element) return;
    const extent = editor.sheet.selected() ?? (getSelection()?.isCollapsed && editor.place);
    if (!extent || extent[0] === extent[1]) return;
    event.clipboardData?.setData("text/plain", editor.graph.text.value.slice(...extent));
    event.preventDefault();
  });
}
