// What a command is, and the pieces that its groups are built from.
/** @import { Editor } from "../../editor.js" */
/** @import { Label, Thing } from "../../state/types.js" */

/**
 * @typedef {object} Command
 * @property {string} group
 * @property {string} does its line in the help
 * @property {string[]} keys
 * @property {string[]} [listed] the keys in the help, if not just the first
 * @property {string} [button] its name in the bar below the text
 * @property {boolean} [rare] whether that button gives up its room while a suggestion is focused
 * @property {boolean} [anywhere] whether it works while typing in a field
 * @property {boolean} [once] whether holding its keys down must not run it again
 * @property {(editor: Editor) => unknown} [when]
 * @property {(editor: Editor, chord: string) => unknown} run `chord` is "" for a click
 */

/** @param {string} chord */
export const directionOf = (chord) => (/Left|Up|[,[<]/.test(chord) ? -1 : 1);
/** @param {string[]} keys */
export const both = (keys) => ({ keys, listed: keys });
export const DELETE = ["Delete", "Backspace"];

/**
 * A command on the focused thing.
 * @template {Thing} [T=Thing]
 * @param {(thing: Thing, editor: Editor) => unknown} fits
 * @param {(editor: Editor, thing: T, chord: string) => unknown} run
 * @returns {Pick<Command, "when" | "run">}
 */
export function on(fits, run) {
  return {
    when: (editor) => !editor.aim && editor.thing && fits(editor.thing, editor),
    run: (editor, chord) => run(editor, /** @type {T} */ (editor.thing), chord),
  };
}
/** @param {(editor: Editor, label: Label, chord: string) => unknown} run */
export const onLabel = (run) => on(({ kind }) => kind === "label", run);
/** @param {Thing} thing */
export const isPhrase = ({ kind, span }) => kind === "label" && span.fragments.length === 1;

/** @param {string} group @param {Record<string, Omit<Command, "group">>} commands */
export function grouped(group, commands) {
  return Object.fromEntries(
    Object.entries(commands).map(([name, command]) => [name, { ...command, group }]),
  );
}
