/** @import { Editor } from "../../editor.js" */
/** @import { Link } from "../../state/types.js" */
import { remove } from "../../state/actions.js";
import { isSymmetric } from "../../state/schema.js";
import { takesDetails } from "../../view/details.js";
import { sidebarTab } from "../../view/sidebar.js";
import {
  aimEnd,
  aimLink,
  askForFragment,
  labelEverywhere,
  nudgeEdge,
  pickSpanType,
  pin,
  removeEverywhere,
  retypeLink,
  reverseLink,
  useSelection,
} from "../annotate.js";
import { extendSelection, nudgeSelection, stepAim, visitFarEnd } from "../movement.js";
import { copyLink } from "../workflow.js";
import { DELETE, directionOf, grouped, isPhrase, on, onLabel } from "./command.js";
import { enterSidebar } from "./document.js";

/** @param {string[]} keys */
const orWithAlt = (keys) => ({ keys: [...keys, ...keys.map((key) => `Alt+${key}`)], listed: keys });
/** @param {(editor: Editor, link: Link) => unknown} run */
const onLink = (run) => on(({ kind }) => kind === "link", run);

/** @param {"source" | "target"} end */
const moveEnd = (end) =>
  onLink((editor, link) => {
    aimEnd(editor, link, end);
    editor.focusId = link[end];
    stepAim(editor, 1);
  });

/** @param {number} side */
const moveEdge = (side) => (/** @type {Editor} */ editor, /** @type {string} */ chord) => {
  const { thing, aim } = editor;
  const [direction, byCharacter] = [directionOf(chord), chord.includes("Alt")];
  if (thing?.kind === "label" && !aim) nudgeEdge(editor, thing, side, direction, byCharacter);
  else if (side) extendSelection(editor, direction, byCharacter);
  else nudgeSelection(editor, side, direction, byCharacter);
};

export const SPANS = grouped("Spans", {
  end: {
    does: "Extend the selection, or move a span's end",
    ...orWithAlt(["Shift+ArrowLeft", "Shift+ArrowRight"]),
    run: moveEdge(1),
  },
  start: { does: "Move the start of either", ...orWithAlt(["<", ">"]), run: moveEdge(0) },
  choose: {
    does: "",
    keys: ["Enter"],
    button: "Choose",
    when: ({ aim, thing, selection }) =>
      aim && (aim.fits ? thing?.kind === "label" && aim.fits(thing) : selection),
    run: ({ aim }) => aim?.take(),
  },
  label: {
    does: "Label the selection",
    keys: ["Enter"],
    button: "Label",
    when: ({ selection, aim }) => selection && !aim,
    run: useSelection,
  },
  pin: {
    does: "Pin a type, or unpin it",
    keys: ["Shift+p"],
    run: (editor) =>
      editor.pinned
        ? pin(editor, "")
        : editor.picker.open("Pin a type", editor.schema.offered, [], ({ name }) =>
            pin(editor, name),
          ),
  },
  retype: {
    does: "Change the type",
    keys: ["Shift+c"],
    button: "Type",
    ...on(
      ({ kind }) => kind !== "detail",
      (editor, thing) =>
        thing.kind === "link"
          ? retypeLink(editor, thing)
          : thing.kind === "label" && pickSpanType(editor, thing),
    ),
  },
  fragment: {
    does: "Add a fragment",
    keys: ["Shift+f"],
    button: "Fragment",
    rare: true,
    ...onLabel(askForFragment),
  },
  labelAll: {
    does: "Label every occurrence",
    keys: ["Shift+a"],
    button: "Label all",
    ...on(isPhrase, labelEverywhere),
  },
  removeAll: {
    does: "Remove every occurrence",
    keys: DELETE.map((key) => `Shift+${key}`),
    button: "Remove all",
    ...on((thing) => isPhrase(thing) && !thing.suggested, removeEverywhere),
  },
});

export const LINKS = grouped("Links", {
  link: {
    does: "Link from this span; arrows choose the other",
    keys: ["Shift+l"],
    button: "Link",
    ...onLabel((editor, { id }) => {
      aimLink(editor, id);
      stepAim(editor, 1);
    }),
  },
  reverse: {
    does: "Reverse",
    keys: ["Shift+r"],
    button: "Reverse",
    ...on((thing, { graph }) => thing.kind === "link" && !isSymmetric(graph, thing), reverseLink),
  },
  source: { does: "Move the source", keys: ["Shift+s"], button: "Source", ...moveEnd("source") },
  target: { does: "Move the target", keys: ["Shift+t"], button: "Target", ...moveEnd("target") },
  farEnd: {
    does: "Scroll to the other end",
    keys: ["Shift+o"],
    button: "Other end",
    ...onLink((editor, link) => visitFarEnd(editor, [link.source, link.target])),
  },
});

export const ANY_ANNOTATION = grouped("Any annotation", {
  details: {
    does: "Attributes, note and references",
    keys: ["Shift+d"],
    button: "Details",
    ...on(takesDetails, (editor) =>
      enterSidebar(editor, sidebarTab() || "annotations", "#details [name]"),
    ),
  },
  copyLink: {
    does: "Copy a link to it",
    keys: ["Shift+u"],
    button: "Copy link",
    rare: true,
    ...on(() => true, copyLink),
  },
  remove: {
    does: "Delete",
    keys: DELETE,
    button: "Delete",
    ...on(
      ({ suggested }) => !suggested,
      (editor, thing) => editor.edit((graph) => remove(graph, thing)),
    ),
  },
  cancel: {
    does: "Cancel, or let go",
    keys: ["Escape"],
    run: (editor) => {
      const from = editor.aim?.from ?? "";
      if (!from && !editor.thing && !editor.selection) editor.pinned = "";
      editor.aim = editor.marked = null;
      editor.focus(from);
    },
  },
});
