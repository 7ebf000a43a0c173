// Every command, with its keys. Plain letters and digits are left to the schema's types.
/** @import { Editor } from "../editor.js" */
/** @import { Command } from "./commands/command.js" */
import { showKeys } from "../view/dialogs.js";
import { ANY_ANNOTATION, LINKS, SPANS } from "./commands/annotations.js";
import { DOCUMENT } from "./commands/document.js";
import { MOVING } from "./commands/moving.js";
import { SUGGESTIONS } from "./commands/suggestions.js";

/** Where commands share a key, the first that applies runs. @type {Record<string, Command>} */
export const COMMANDS = {
  ...MOVING,
  ...SUGGESTIONS,
  ...SPANS,
  ...LINKS,
  ...ANY_ANNOTATION,
  ...DOCUMENT,
  help: {
    group: "Document",
    does: "These keys",
    keys: ["?"],
    run: () => showKeys(Object.values(COMMANDS)),
  },
};

/** @param {Editor} editor @param {Command} command */
export async function perform(editor, command, chord = "") {
  try {
    await command.run(editor, chord);
  } catch (error) {
    editor.report(error);
  }
}
