// Passing messages, questions, and the list of keys.
/** @import { Command } from "../input/commands/command.js" */
/** @import { Child } from "./dom.js" */
import { byId, fill, h } from "./dom.js";

let timer = 0;

/** @param {string} message */
export function toast(message) {
  const element = byId("toast");
  fill(element, h("p", {}, message));
  clearTimeout(timer);
  timer = setTimeout(() => fill(element), 2500 + 40 * message.length);
}

export function dialogIsOpen() {
  return byId("dialog").hasAttribute("open");
}

/**
 * Ask in a modal dialog. The last answer is the default.
 * @param {string} title @param {Child[]} body @param {Record<string, string>} answers by value
 * @returns {Promise<string>} the value chosen, or "" if the dialog was dismissed
 */
export function ask(title, body, answers, preferLast = true) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
  if (dialog.open) return Promise.resolve("");
  const buttons = Object.entries(answers).map(([value, text], index, all) => {
    const preferred = preferLast && index === all.length - 1;
    return h("button", { value, class: preferred && "primary", autofocus: preferred }, text);
  });
  fill(
    dialog,
    h("h2", { id: "dialog-title" }, title),
    h(
      "div",
      { class: "dialog-body", tabindex: 0, role: "group", "aria-labelledby": "dialog-title" },
      ...body,
    ),
    h("form", { method: "dialog" }, ...buttons),
  );
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }),
  );
}

const MAC = /Mac|iP/.test(navigator.platform);
/** @type {Record<string, string>} */
const CAPS = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  " ": "Space",
  Delete: "Del",
  ...(MAC && { Ctrl: "⌘", Alt: "⌥" }),
};

/** @param {string} chord */
export function keyCaps(chord, brief = false) {
  const caps = chord
    .split("+")
    .map((key) => CAPS[key] ?? (key.length > 1 ? key : key.toUpperCase()));
  const text = caps.join("+");
  const attributes = { class: /^[.,]$/.test(text) && "sign", "aria-hidden": brief && "true" };
  return h("kbd", attributes, brief ? text.replace("Shift+", "⇧") : text);
}

/** @param {Command[]} commands */
export function showKeys(commands) {
  const groups = Map.groupBy(
    commands.filter(({ does }) => does),
    ({ group }) => group,
  );
  const sections = Array.from(groups, ([group, members]) =>
    h(
      "section",
      {},
      h("h3", {}, group),
      h(
        "dl",
        {},
        ...members.flatMap(({ does, keys, listed = keys.slice(0, 1) }) => [
          h("dt", {}, does),
          h("dd", {}, ...listed.map((chord) => keyCaps(chord))),
        ]),
      ),
    ),
  );
  const lead =
    "A type's own key labels the selection, retypes what is focused, or finishes a link. Hold Alt to select or move an edge by characters. Right-click a suggestion to reject it.";
  return ask("Keys", [h("p", { class: "muted" }, lead), h("div", { class: "keys" }, ...sections)], {
    close: "Close",
  });
}
