// In a review, the bar that says who said what about the focused annotation.
/** @import { Editor } from "../editor.js" */
/** @import { Thing } from "../state/types.js" */
import { decide, goOn } from "../input/reviewing.js";
import { remove } from "../state/actions.js";
import { wordsOf } from "../state/describe.js";
import { differenceOf, Opinions, rivalsOf } from "../state/opinions.js";
import { shorten } from "../state/text.js";
import { chipOf } from "./chip.js";
import { byId, fill, h } from "./dom.js";

/** @param {Editor} editor */
export function differenceBar(editor) {
  const bar = byId("difference");
  let shown = "";
  // A click leaves the keyboard with the text.
  bar.addEventListener("mousedown", (event) => event.preventDefault());

  return () => {
    const { graph, thing, session } = editor;
    const opinions = graph.suggestions;
    const signature = String([session.data.id, session.version, thing?.id]);
    if (signature === shown || !(opinions instanceof Opinions)) return;
    shown = signature;
    if (!thing) {
      const people = opinions.people.join(", ");
      const lead = people
        ? `By ${people}. What all of them marked is in the draft, and the rest is dashed.`
        : "There is no annotator’s work to compare. What you change here is gold once you approve it.";
      return fill(bar, h("span", { class: "muted" }, lead));
    }
    const rivals = rivalsOf(graph, opinions, thing);
    /** @param {Thing} option */
    const rank = (option) => opinions.people.indexOf(opinions.sayers(option)[0]);
    const options = [thing, ...rivals].sort((a, b) => rank(a) - rank(b));
    const silent = opinions.people.filter(
      (name) => !options.some((option) => opinions.sayers(option).includes(name)),
    );
    const open = options.filter(({ suggested }) => suggested);
    const byAll = opinions.people.length > 0 && !silent.length;
    const title = open.length || byAll ? differenceOf(thing, rivals, byAll) : "Decided";

    /** @param {Thing} option */
    const choice = (option) =>
      h(
        "button",
        {
          "aria-current": option.id === thing.id && "true",
          title: option.suggested ? "Pick this" : "This is in the draft",
          click: () =>
            option.suggested ? decide(editor, option, true, true) : editor.focus(option.id),
        },
        h("b", {}, opinions.sayers(option).join(", ") || "Reviewer"),
        chipOf(graph, option, false),
        h("span", { dir: "auto" }, shorten(wordsOf(graph, option), 60)),
        !option.suggested && "✓",
      );
    const nothing = () =>
      editor.edit(() => {
        for (const { id } of open) {
          const option = graph.thing(id);
          if (option) remove(graph, option);
        }
      }) && goOn(editor, thing);
    fill(
      bar,
      h("span", { class: `badge ${open.length ? "review" : "gold"}` }, title),
      ...options.map(choice),
      silent.length > 0 &&
        h(
          "button",
          { click: nothing, disabled: !open.length, title: "Mark nothing here" },
          h("b", {}, silent.join(", ")),
          "Nothing here",
        ),
    );
  };
}
