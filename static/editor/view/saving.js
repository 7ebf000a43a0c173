// The save state, and what a person must decide when saving stops.
/** @import { Editor } from "../editor.js" */
/** @import { AnnotationSet } from "../state/entries.js" */
/** @import { Session } from "../state/session.js" */
import { count, detailText } from "../state/describe.js";
import { isDetail, referencesOf } from "../state/entries.js";
import { shorten } from "../state/text.js";
import { ask, dialogIsOpen } from "./dialogs.js";
import { byId, fill, h } from "./dom.js";

const MOST_LISTED = 50;
/** The errors that have had their dialog. @type {WeakSet<object>} */
const asked = new WeakSet();
let shown = "";

/** @param {Editor} editor */
export function showSaveState(editor) {
  const unsaved = editor.library.unsaved();
  const stuck = [editor.session, ...unsaved].find(({ outbox }) => outbox.error);
  const error = stuck?.outbox.error;
  const edits = count(
    unsaved.reduce((sum, { outbox }) => sum + outbox.queue.length, 0),
    "unsaved edit",
  );
  let [state, text] = unsaved.length ? ["saving", "Saving…"] : ["saved", "Saved"];
  if (error?.status === 409) [state, text] = ["conflict", `${edits}: conflict`];
  else if (stuck?.outbox.blocked) [state, text] = ["refused", `${edits}: refused`];
  else if (error?.status === 401) [state, text] = ["login", `${edits}: logged out`];
  else if (error?.status === 403) [state, text] = ["login", `${edits}: not allowed`];
  else if (error)
    [state, text] = [
      "offline",
      `${edits}: ${error.status ? "server error" : "no connection"}, retrying`,
    ];

  if (
    error &&
    stuck === editor.session &&
    stuck.outbox.blocked &&
    !asked.has(error) &&
    !dialogIsOpen()
  ) {
    asked.add(error);
    decide(editor, stuck);
  }
  const signature = String([text, stuck?.data.id, editor.session.data.id]);
  if (signature === shown) return;
  shown = signature;
  const element = byId("save-state");
  const kept = unsaved.every(({ outbox }) => outbox.durable);
  element.dataset.state = state;
  element.title = error
    ? `${error.message} ${kept ? "Your edits are kept in this browser." : "Keep this tab open."}`
    : "";
  fill(
    element,
    text,
    state === "login" &&
      h("a", { href: `/login/?next=${encodeURIComponent(editor.session.data.url)}` }, "Log in"),
    stuck?.outbox.blocked && h("button", { click: () => decide(editor, stuck) }, "Resolve"),
  );
}

/** @param {Editor} editor @param {Session} session */
async function decide(editor, session) {
  const { clashes, outbox } = session;
  const name = h("strong", {}, session.data.name);
  if (clashes) {
    const rows = clashes.ids
      .slice(0, MOST_LISTED)
      .map((id) =>
        h(
          "tr",
          {},
          ...[clashes.mine, clashes.theirs].map((set) => h("td", {}, entryText(session, set, id))),
        ),
      );
    const more = clashes.ids.length - rows.length;
    const body = [
      h(
        "p",
        {},
        "While you edited ",
        name,
        ", another tab saved changes to the same annotations. Your other edits are kept either way.",
      ),
      h("table", {}, h("tr", {}, h("th", {}, "Here"), h("th", {}, "In the other tab")), ...rows),
      more > 0 && h("p", {}, `And ${more} more.`),
    ];
    const answer = await ask(
      "Two versions of the same annotation",
      body,
      { theirs: "Keep the other tab's", mine: "Keep mine" },
      false,
    );
    if (answer && session.clashes) session.settle(answer === "mine");
    return;
  }
  const body = [h("p", {}, "The server refused an edit to ", name, `. ${outbox.error?.message}`)];
  const answer = await ask("An edit cannot be saved", body, {
    discard: "Discard that edit",
    retry: "Try again",
  });
  if (answer)
    await (answer === "retry" ? outbox.send() : session.dropRefused()).catch((error) =>
      editor.report(error),
    );
}

/** @param {Session} session @param {AnnotationSet} set @param {string} id @returns {string} */
function entryText(session, set, id) {
  const entry = set.get(id);
  if (!entry) return "Deleted";
  if (entry.kind === "rejection") return `Rejected ${entry.type}`;
  if (entry.kind === "approval") return `${entry.type}, ${entry.origin}`;
  if (entry.kind === "span")
    return `${entry.type} “${shorten(session.graph.text.quote(entry.fragments), 60)}”`;
  const ends = referencesOf(entry).map((end) => {
    const item = set.get(end);
    return entryText(session, set, item?.kind === "event" ? item.trigger : end);
  });
  if (isDetail(entry)) return `${detailText(entry)}, on ${ends[0]}`;
  return `${entry.type}: ${ends.join(entry.kind === "relation" ? " → " : ", ")}`;
}
