// Deciding suggestions, undoing, and finishing a document.
/** @import { Editor } from "../editor.js" */
/** @import { Thing } from "../state/types.js" */
import { accept, acceptAll, remove } from "../state/actions.js";
import { ApiError } from "../state/api.js";
import { count } from "../state/describe.js";
import { ask, toast } from "../view/dialogs.js";
import { h } from "../view/dom.js";

/** Accept or reject a suggestion. By key, that goes on to the next one.
 * @param {Editor} editor @param {Thing} thing @param {boolean} accepted @param {boolean} goOn */
export function decide(editor, thing, accepted, goOn) {
  const { graph } = editor;
  const worked = editor.edit(() =>
    accepted ? accept(graph, thing.item.id) : remove(graph, thing),
  );
  const next = goOn && worked && graph.next(thing, 1, ({ suggested }) => suggested);
  if (next) editor.focus(next.id);
}

/** Returns whether it worked. @param {Editor} editor */
export function acceptRemaining(editor) {
  const open = editor.graph.undecided();
  const worked = editor.edit((graph) => acceptAll(graph, open));
  if (worked) toast(`Accepted ${count(open.length, "suggestion")}.`);
  return worked;
}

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

/** @param {Editor} editor */
export async function finish(editor) {
  const { session, graph } = editor;
  const open = graph.undecided().length;
  if (open) {
    const body = h(
      "p",
      {},
      "Undecided suggestions are left out of the gold: they are not exported, and the model learns that text as unmarked.",
    );
    const answers = {
      leave: "Finish without them",
      accept: "Accept all and finish",
      review: "Review them",
    };
    const answer = await ask(`${count(open, "suggestion")} undecided`, [body], answers);
    if (answer === "review") editor.focus(graph.next(0, 1, ({ suggested }) => suggested)?.id ?? "");
    if (!answer || answer === "review" || (answer === "accept" && !acceptRemaining(editor))) return;
  }
  try {
    await session.finish(false);
  } catch (error) {
    if (error instanceof ApiError && error.code === "conflict") {
      await session.refresh();
      return toast("Another tab has changed this document. Look it over, then finish again.");
    }
    if (!(error instanceof ApiError) || error.code !== "gold_changed") throw error;
    const answer = await ask("The gold has changed", [h("p", {}, error.message)], {
      replace: "Replace the gold with mine",
      "": "Cancel",
    });
    if (!answer) return;
    await session.finish(true);
  }
  const { name, notice, next_to_do: next } = session.data;
  toast(notice || `${name} is done.${next ? "" : " No other document is waiting."}`);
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
