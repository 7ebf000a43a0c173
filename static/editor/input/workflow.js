// Undoing, and finishing a document.
/** @import { Editor } from "../editor.js" */
/** @import { Session } from "../state/session.js" */
/** @import { Thing } from "../state/types.js" */
import { ApiError } from "../state/api.js";
import { count } from "../state/describe.js";
import { ask, toast } from "../view/dialogs.js";
import { h } from "../view/dom.js";
import { acceptRemaining, goOn } from "./reviewing.js";

const UNDECIDED = {
  annotate: {
    noun: "suggestion",
    explanation:
      "Undecided suggestions are left out of the gold: they are not exported, and the model learns that text as unmarked.",
    leave: "Finish without them",
    accept: "Accept all and finish",
    review: "Review them",
  },
  review: {
    noun: "annotation",
    explanation: "What you have not picked is left out of the gold.",
    leave: "Approve without them",
    review: "Decide them",
  },
};

/** Undo (-1) or redo (1), and show where. @param {Editor} editor @param {number} direction */
export function travel(editor, direction) {
  const { graph, thing } = editor;
  editor.aim = null;
  const operations = editor.session.travel(direction);
  if (!operations.length)
    toast(`There is nothing to ${direction < 0 ? "undo" : "redo"} in this document.`);
  const changed = operations.flatMap(({ id }) => graph.thing(id) ?? []);
  const shown =
    changed.find(({ id }) => id === thing?.id) ??
    changed.find(({ kind }) => kind === "link") ??
    changed[0];
  if (operations.length < 20 && shown?.kind !== "detail" && shown) return editor.focus(shown.id);
  const gone =
    operations.length < 20 && operations.find(({ before }) => before?.kind === "span")?.before;
  if (gone && gone.kind === "span") editor.sheet.reveal(graph.text.toUnits(gone.fragments[0])[0]);
  editor.focus(editor.focusId, false);
}

/** With `acceptAll`, the open suggestions are accepted and nothing is asked. @param {Editor} editor */
export async function finish(editor, acceptAll = false) {
  const { session, graph } = editor;
  if (acceptAll && graph.undecided().length && !acceptRemaining(editor)) return;
  const open = graph.undecided().length;
  if (open && (!acceptAll || editor.mode === "review")) {
    const { noun, explanation, ...answers } =
      UNDECIDED[editor.mode === "review" ? "review" : "annotate"];
    const answer = await ask(`${count(open, noun)} undecided`, [h("p", {}, explanation)], answers);
    if (answer === "review") goOn(editor, 0);
    if (!answer || answer === "review" || (answer === "accept" && !acceptRemaining(editor))) return;
  }
  try {
    await session.finish(false);
  } catch (error) {
    if (error instanceof ApiError && error.code === "conflict") {
      await session.refresh();
      const who = editor.mode === "review" ? "Someone" : "Another tab";
      return toast(`${who} has changed this document. Look it over, then finish again.`);
    }
    if (!(error instanceof ApiError) || error.code !== "gold_changed") throw error;
    const answer = await ask("The gold has changed", [h("p", {}, error.message)], {
      replace: "Replace the gold with mine",
      "": "Cancel",
    });
    if (!answer) return;
    await session.finish(true);
  }
  await goOnFrom(editor, session, editor.mode === "review" ? "is approved" : "is done");
}

/** Say what became of a document, and open the next. @param {Editor} editor @param {Session} session
 * @param {string} outcome */
export async function goOnFrom(editor, session, outcome) {
  const { name, notice, next_to_do: next } = session.data;
  toast(notice || `${name} ${outcome}.${next ? "" : " No other document is waiting."}`);
  await (next && editor.session === session ? editor.open(next) : session.refresh());
}

/** @param {Editor} editor @param {Thing} thing */
export async function copyLink(editor, thing) {
  history.replaceState(editor.session.data.id, "", `#${new URLSearchParams({ item: thing.id })}`);
  try {
    await navigator.clipboard.writeText(location.href);
    toast("The link to this annotation is copied.");
  } catch {
    toast("The link to this annotation is in the address bar.");
  }
}
