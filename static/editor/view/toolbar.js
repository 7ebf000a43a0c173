// The two bars above the text.
/** @import { Editor } from "../editor.js" */
import { count } from "../state/describe.js";
import { titleOf } from "../state/schema.js";
import { byId, fill, h, setText } from "./dom.js";

const LONGEST_POLL = 5000;

/** @param {Editor} editor */
export function toolbar(editor) {
  const { schema_url: schemaUrl } = editor.project;
  const types = [...editor.schema.spans.values()].map((type) =>
    h(
      "button",
      { class: "type", "data-type": type.name, colour: type.colour, title: "Label the selection or, with none, pin this type" },
      h("i", { class: "swatch" }),
      titleOf(type),
      type.key && h("kbd", {}, type.key),
    ),
  );
  const advice = schemaUrl ? h("a", { href: schemaUrl }, "Add some to the schema") : "Ask an admin to add some";
  fill(byId("palette"), ...(types.length ? types : [h("span", { class: "muted" }, "This project has no span types. ", advice, ".")]));

  return () => {
    const { data, done, undone } = editor.session;
    for (const button of types) button.ariaPressed = String(button.dataset.type === editor.pinned);
    const enabled = { previous: data.previous, next: data.next, undo: done.length, redo: undone.length };
    for (const [name, on] of Object.entries(enabled)) byId(`${name}-button`).toggleAttribute("disabled", !on);
    const status = byId("document-status");
    status.className = `badge ${data.status}`;
    setText(status, data.status === "gold" && !data.finished && done.length ? "gold, edited since" : data.status);
    byId("notice").hidden = !data.notice;
    setText(byId("notice"), data.notice);
  };
}

/** How many suggestions are open, or why there are none. Asks again while a worker is at it.
 * @param {Editor} editor */
export function suggestionStatus(editor) {
  let [shown, timer, wait] = ["", 0, 0];
  let polled = editor.session;
  return () => {
    const { session } = editor;
    const { state, message, items } = session.data.suggestions;
    if (session !== polled || state !== "waiting") {
      clearTimeout(timer);
      [polled, timer, wait] = [session, 0, 0];
    }
    if (state === "waiting" && !timer) {
      wait = Math.min(LONGEST_POLL, wait * 1.3 + 150);
      timer = setTimeout(async () => {
        await session.pollSuggestions().catch(() => {});
        if (session === polled) timer = 0;
        editor.render();
      }, wait);
    }

    const signature = String([session.data.id, session.version, state, message]);
    if (signature === shown) return;
    shown = signature;
    const open = session.graph.undecided().length;
    let text = items.length ? "All suggestions decided" : "No suggestions for this text";
    if (open) text = count(open, "suggestion");
    else if (state === "waiting") text = message || "Waiting for suggestions…";
    else if (state === "unavailable" && !items.length) text = message;
    const element = byId("suggestion-status");
    setText(element, text);
    element.title = message;
    element.dataset.state = state;
    byId("suggestion-actions").hidden = !open;
    byId("models-link").hidden = state !== "unavailable" || open > 0 || !editor.project.models_url;
    byId("models-link").setAttribute("href", editor.project.models_url ?? "");
  };
}
