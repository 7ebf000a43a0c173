/** @import { Command } from "../input/commands.js" */
import { h } from "./dom.js";
import { ask } from "./messages.js";

const MAC = /Mac|iP/.test(navigator.platform);
/** @type {Record<string, string>} */
const CAPS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc", Delete: "Del", ...(MAC && { Ctrl: "⌘", Alt: "⌥" }) };

/** @param {string} chord */
export function keyCaps(chord, brief = false) {
  const caps = chord.split("+").map((key) => CAPS[key] ?? (key.length > 1 ? key : key.toUpperCase()));
  const text = caps.join("+");
  return h("kbd", { "aria-hidden": brief && "true" }, brief ? text.replace("Shift+", "⇧") : text);
}

/** @param {Command[]} commands */
export function showKeys(commands) {
  const groups = Map.groupBy(commands.filter(({ does }) => does), ({ group }) => group);
  const sections = Array.from(groups, ([group, members]) =>
    h(
      "section",
      {},
      h("h3", {}, group),
      h("dl", {}, ...members.flatMap(({ does, keys, listed = keys.slice(0, 1) }) => [h("dt", {}, does), h("dd", {}, ...listed.map((chord) => keyCaps(chord)))])),
    ),
  );
  const lead = "A type's own key labels the selection, retypes what is focused, or finishes a link. Hold Alt to select or move an edge by characters.";
  return ask("Keys", [h("p", { class: "muted" }, lead), h("div", { class: "keys" }, ...sections)], { close: "Close" });
}
