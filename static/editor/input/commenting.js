// Words between annotators and reviewers: asking, commenting, skipping and sending back.
/** @import { Editor } from "../editor.js" */
/** @import { Comment } from "../state/types.js" */
import { Opinions } from "../state/opinions.js";
import { shorten } from "../state/text.js";
import { ask, toast } from "../view/dialogs.js";
import { byId, h } from "../view/dom.js";
import { goOnFrom } from "./workflow.js";

const LONGEST = 2000;

/**
 * Ask for a few words and, given `people`, for who should read them. The dialog comes back with
 * them if they cannot be sent.
 * @param {{title: string, lead: string, button: string, people?: Record<string, boolean>}} dialog
 * @param {(message: {text: string, to?: string[]}) => Promise<unknown>} send
 */
async function write({ title, lead, button, people }, send) {
  const field = h("textarea", { rows: 3, maxlength: LONGEST, dir: "auto", "aria-label": title });
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    // The editor's own keys must not see it once the dialog is gone.
    event.stopPropagation();
    /** @type {HTMLDialogElement} */ (byId("dialog")).close("send");
  });
  const boxes = Object.entries(people ?? {}).map(([value, checked]) =>
    h("input", { type: "checkbox", value, checked }),
  );
  const readers = boxes.map((box) => h("label", {}, box, ` ${box.value}`));
  const problem = h("p", { class: "danger", role: "alert" });
  const body = [
    h("p", { class: "muted" }, lead),
    people && h("fieldset", { "aria-label": "To" }, ...readers),
    field,
    problem,
  ];
  for (;;) {
    const answer = ask(title, body, { "": "Cancel", send: button });
    field.focus();
    if (!(await answer)) return false;
    const to = people && boxes.filter(({ checked }) => checked).map(({ value }) => value);
    try {
      await send({ text: field.value, to });
      return true;
    } catch (error) {
      problem.textContent = error instanceof Error ? error.message : "";
    }
  }
}

/** The focused or selected words, and in a review those who marked them. @param {Editor} editor */
function subjectOf(editor) {
  const { graph, thing, selection } = editor;
  const place = thing || selection ? graph.text.toPoints(editor.place) : null;
  const about = place ? `“${shorten(graph.text.quote([place]), 60)}”` : "the whole document";
  const opinions = graph.suggestions;
  if (!(opinions instanceof Opinions) || !opinions.people.length) return { place, about };
  const sayers = thing?.suggested ? opinions.sayers(thing) : opinions.people;
  const people = Object.fromEntries(opinions.people.map((name) => [name, sayers.includes(name)]));
  return { place, about, people };
}

/** @param {Editor} editor */
export async function comment(editor) {
  const { session, mode } = editor;
  const { place, about, people } = subjectOf(editor);
  if (mode === "review" && !people) return toast("Nobody has annotated this document.");
  const title = people ? "Comment" : "Ask the reviewer";
  const sent = await write({ title, lead: `About ${about}.`, button: "Send", people }, (message) =>
    session.api.request(session.data.id, "comments", { ...message, place }),
  );
  if (sent) await session.refresh();
}

/** Skip the document or, in a review, send it back. @param {Editor} editor */
export async function passOn(editor) {
  const { session, mode } = editor;
  const { place, about, people } = subjectOf(editor);
  const skipping = {
    title: "Skip this document",
    lead: "Say why, for the reviewer. It goes to someone else, and what you marked is kept.",
    button: "Skip",
  };
  const sending = {
    title: "Send back",
    lead: `Your comment is about ${about}. Your decisions are kept for when it returns.`,
    button: "Send back",
    people,
  };
  const sent = await write(mode === "review" ? sending : skipping, (message) =>
    mode === "review"
      ? session.handOn("send-back", { ...message, place })
      : session.handOn("skip", message),
  );
  if (sent) await goOnFrom(editor, session, mode === "review" ? "is sent back" : "is skipped");
}

/** @param {Editor} editor @param {Comment} resolved */
export async function resolveComment({ session, mode }, resolved) {
  /** @param {{text: string}} message */
  const send = ({ text }) =>
    session.api.resolve(session.data.id, { comment: resolved.id, answer: text });
  if (mode === "review" && (resolved.kind === "question" || resolved.kind === "skip")) {
    const dialog = { title: `Answer ${resolved.author}`, lead: resolved.text, button: "Resolve" };
    if (!(await write(dialog, send))) return;
  } else await send({ text: "" });
  await session.refresh();
}
