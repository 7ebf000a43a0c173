/** @import { Editor } from "../editor.js" */
/** @import { Comment } from "../state/types.js" */
import { resolveComment } from "../input/commenting.js";
import { shorten } from "../state/text.js";
import { byId, fill, h } from "./dom.js";

/** @param {Comment} comment */
function leadOf({ kind, author, to }) {
  const leads = {
    question: `${author} asks:`,
    skip: `${author} skipped this:`,
    comment: to ? `${author} to ${to}:` : `${author}:`,
    answer: `${author} answers:`,
    flag: "The text was corrected.",
    kept: "",
  };
  return leads[kind];
}

/** The open comments, above the text. It is drawn before the text, whose room it decides.
 * @param {Editor} editor */
export function drawComments(editor) {
  const list = byId("comments");
  const { session, graph } = editor;
  const comments = session.comments;
  const signature = JSON.stringify([session.data.id, comments]);
  if (list.dataset.shown === signature) return;
  list.dataset.shown = signature;
  list.hidden = !comments.length;

  /** @param {Comment} comment */
  function row(comment) {
    const { id, kind, text, place, item } = comment;
    const show = () => {
      editor.sheet.element.focus({ preventScroll: true });
      if (place) editor.mark(graph.text.toUnits(place));
      if (item) editor.focus(graph.thing(item)?.id ?? "");
    };
    const click = () => resolveComment(editor, comment).catch((error) => editor.report(error));
    const answers = editor.mode === "review" && (kind === "question" || kind === "skip");
    return h(
      "li",
      {},
      place &&
        h("button", { click: show, dir: "auto" }, `“${shorten(graph.text.quote([place]), 40)}”`),
      h("span", { class: "text" }, h("b", {}, leadOf(comment)), ` ${text}`),
      id !== undefined &&
        (editor.mode === "review" || kind !== "comment" || Boolean(comment.to)) &&
        h("button", { class: "quiet", click }, answers ? "Answer" : "Resolve"),
    );
  }
  fill(list, ...comments.map(row));
}
