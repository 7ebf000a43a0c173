/** @import { Editor } from "../editor.js" */
import { certaintyOf, DEFAULT_THRESHOLD } from "../state/deciding.js";
import { count } from "../state/describe.js";
import { byId, setText } from "./dom.js";

/** Few enough to count between two key presses. */
const COUNTED_AT_ONCE = 400;

const slider = () => /** @type {HTMLInputElement} */ (byId("threshold"));

/** The least confidence to accept at once, in percent. */
export function threshold() {
  return slider().valueAsNumber;
}

/** How many suggestions are open, or why there are none, and the ways to decide many.
 * @param {Editor} editor */
export function suggestionBar(editor) {
  const setting = `glossator:threshold:${editor.library.api.user}:${editor.project.id}`;
  let shown = "";
  /** @type {number[]} */
  let certainties = [];

  function showThreshold() {
    const sure = certainties.filter((certainty) => certainty >= threshold()).length;
    setText(byId("accept-above"), `Accept ${sure} at ${threshold()}%+`);
    byId("accept-above").toggleAttribute("disabled", !sure);
    slider().ariaValueText = `${threshold()}%, ${count(sure, "suggestion")}`;
  }

  slider().value = String(DEFAULT_THRESHOLD);
  try {
    slider().value = localStorage.getItem(setting) ?? slider().value;
  } catch {
    // The choice then lasts as long as the page.
  }
  slider().addEventListener("input", () => {
    showThreshold();
    editor.overlay.draw();
    try {
      localStorage.setItem(setting, slider().value);
    } catch {
      // As above.
    }
  });
  slider().addEventListener("pointerup", () => editor.sheet.element.focus({ preventScroll: true }));
  for (const type of ["mouseenter", "mouseleave", "focusin", "focusout"])
    byId("confidence").addEventListener(type, () => editor.overlay.draw());

  return async () => {
    const { session } = editor;
    const { graph, data } = session;
    const { state, message, model } = data.suggestions;
    const signature = String([data.id, session.version, state, message]);
    byId("suggestions-held").hidden = !session.holdsNews;
    if (signature === shown) return;
    shown = signature;
    const ids = [...graph.suggestions.all.entries.keys()];
    const open = [];
    let rejected = 0;
    for (let at = 0; at < ids.length; at += COUNTED_AT_ONCE) {
      if (at) await new Promise((resume) => setTimeout(resume));
      if (signature !== shown) return;
      const some = ids.slice(at, at + COUNTED_AT_ONCE);
      open.push(...graph.undecided(some).map((item) => certaintyOf(graph, item)));
      rejected += graph.suggestions.rejected(some).length;
    }
    certainties = open;
    let text = ids.length ? "All suggestions decided" : "No suggestions for this text";
    if (editor.mode === "review")
      text = open.length ? `${open.length} to decide` : "Nothing to decide";
    else if (open.length) text = count(open.length, "suggestion");
    else if (state === "waiting") text = message || "Waiting for suggestions…";
    else if (state === "unavailable") text = message;
    else if (session.holdsNews) text = "";
    const element = byId("suggestion-status");
    setText(element, text);
    element.title = message;
    element.dataset.state = state;
    byId("suggestion-actions").hidden = byId("suggestion-keys").hidden = !open.length;
    // Earlier labels fill in for a first model, and the count above then hides that it is coming.
    setText(byId("model-coming"), open.length && state === "waiting" && !model ? message : "");
    byId("confidence").hidden = !open.some((certainty) => certainty >= 0);
    showThreshold();
    byId("rejected-button").hidden = !rejected;
    setText(byId("rejected-button"), `${rejected} rejected`);
    byId("models-link").hidden =
      state !== "unavailable" ||
      editor.mode !== "annotate" ||
      data.status === "gold" ||
      !editor.project.models_url;
    byId("models-link").setAttribute("href", editor.project.models_url ?? "");
  };
}
