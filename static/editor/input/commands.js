// Every command, with its keys. Plain letters and digits are left to the schema's types.
/** @import { Editor } from "../editor.js" */
/** @import { Label, Link, Thing } from "../state/types.js" */
import { remove } from "../state/actions.js";
import { boundariesOf } from "../state/hints.js";
import { isSymmetric } from "../state/schema.js";
import { takesDetails } from "../view/details.js";
import { showKeys, toast } from "../view/dialogs.js";
import { byId } from "../view/dom.js";
import { openFind } from "../view/find.js";
import { showSidebar, sidebarTab } from "../view/sidebar.js";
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
} from "./annotate.js";
import { comment, passOn } from "./commenting.js";
import {
  extendSelection,
  moveByRow,
  moveByWord,
  nudgeSelection,
  stepAim,
  stepTo,
  visitFarEnd,
} from "./movement.js";
import {
  acceptConfident,
  acceptRemaining,
  decide,
  rejectEverywhere,
  step,
  takeNextBoundary,
} from "./reviewing.js";
import { copyLink, finish, travel } from "./workflow.js";

/**
 * @typedef {object} Command
 * @property {string} group
 * @property {string} does its line in the help
 * @property {string[]} keys
 * @property {string[]} [listed] the keys in the help, if not just the first
 * @property {string} [button] its name in the bar below the text
 * @property {boolean} [rare] whether that button gives up its room while a suggestion is focused
 * @property {boolean} [anywhere] whether it works while typing in a field
 * @property {boolean} [once] whether holding its keys down must not run it again
 * @property {(editor: Editor) => unknown} [when]
 * @property {(editor: Editor, chord: string) => unknown} run `chord` is "" for a click
 */

/** @param {string} chord */
const directionOf = (chord) => (/Left|Up|[,[<]/.test(chord) ? -1 : 1);
/** @param {string[]} keys */
const orWithAlt = (keys) => ({ keys: [...keys, ...keys.map((key) => `Alt+${key}`)], listed: keys });
/** @param {string[]} keys */
const both = (keys) => ({ keys, listed: keys });
const DELETE = ["Delete", "Backspace"];

/**
 * A command on the focused thing.
 * @template {Thing} [T=Thing]
 * @param {(thing: Thing, editor: Editor) => unknown} fits
 * @param {(editor: Editor, thing: T, chord: string) => unknown} run
 * @returns {Pick<Command, "when" | "run">}
 */
function on(fits, run) {
  return {
    when: (editor) => !editor.aim && editor.thing && fits(editor.thing, editor),
    run: (editor, chord) => run(editor, /** @type {T} */ (editor.thing), chord),
  };
}
/** @param {(editor: Editor, label: Label, chord: string) => unknown} run */
const onLabel = (run) => on(({ kind }) => kind === "label", run);
/** @param {Thing} thing */
const isPhrase = ({ kind, span }) => kind === "label" && span.fragments.length === 1;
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

/** @param {"previous" | "next"} which */
const turnTo = (which) => (/** @type {Editor} */ editor) => {
  const id = editor.session.data[which];
  return id ? editor.open(id) : toast(`There is no ${which} document.`);
};

/** @param {Editor} editor */
const canChange = ({ mode }) => mode !== "view";

/** @param {boolean} acceptAll @returns {Pick<Command, "once" | "anywhere" | "when" | "run">} */
const finishing = (acceptAll) => ({
  once: true,
  anywhere: true,
  when: canChange,
  run: (editor) => {
    editor.sheet.element.focus({ preventScroll: true });
    return finish(editor, acceptAll);
  },
});

/** Show a tab of the side panel and focus something in it. @param {Editor} editor @param {string} tab
 * @param {string} selector */
function enterSidebar(editor, tab, selector) {
  showSidebar(tab);
  for (const panel of editor.panels) panel();
  if (selector)
    /** @type {HTMLElement | null} */ (byId("sidebar").querySelector(selector))?.focus();
}

/** @param {string} tab @param {string} selector @returns {Command["run"]} */
const turnSidebar = (tab, selector) => (editor, chord) => {
  if (sidebarTab() !== tab) return enterSidebar(editor, tab, chord && selector);
  showSidebar("");
  editor.sheet.element.focus();
};

/** @param {string} group @param {Record<string, Omit<Command, "group">>} commands */
function grouped(group, commands) {
  return Object.fromEntries(
    Object.entries(commands).map(([name, command]) => [name, { ...command, group }]),
  );
}

/** Where commands share a key, the first that applies runs. @type {Record<string, Command>} */
export const COMMANDS = {
  ...grouped("Move", {
    aimStep: {
      does: "",
      keys: ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "[", "]"],
      when: ({ aim }) => aim?.fits,
      run: (editor, chord) => stepAim(editor, directionOf(chord)),
    },
    word: {
      does: "By word",
      ...both(["ArrowLeft", "ArrowRight"]),
      run: (editor, chord) => moveByWord(editor, directionOf(chord)),
    },
    row: {
      does: "By row",
      ...both(["ArrowUp", "ArrowDown"]),
      run: (editor, chord) => moveByRow(editor, directionOf(chord)),
    },
    annotation: {
      does: "By annotation",
      ...both(["[", "]"]),
      run: (editor, chord) =>
        stepTo(editor, directionOf(chord), () => true, "Nothing is annotated yet."),
    },
    find: {
      does: "Find in the document",
      keys: ["/", "Ctrl+f"],
      listed: ["/", "Ctrl+f"],
      anywhere: true,
      run: openFind,
    },
    previous: { does: "Previous document", keys: ["Alt+ArrowLeft"], run: turnTo("previous") },
    next: { does: "Next document", keys: ["Alt+ArrowRight"], run: turnTo("next") },
  }),
  ...grouped("Suggestions", {
    suggestion: {
      does: "Previous, next",
      ...both([",", "."]),
      run: (editor, chord) => step(editor, directionOf(chord)),
    },
    accept: {
      does: "Accept and go on",
      keys: ["Enter"],
      button: "Accept",
      ...on(
        ({ suggested }) => suggested,
        (editor, thing, chord) => decide(editor, thing, true, Boolean(chord)),
      ),
    },
    reject: {
      does: "Reject and go on",
      keys: DELETE,
      button: "Reject",
      ...on(
        ({ suggested }) => suggested,
        (editor, thing, chord) => decide(editor, thing, false, Boolean(chord)),
      ),
    },
    boundary: {
      does: "Take the model's next-best boundary",
      keys: [" "],
      button: "Boundary",
      ...on(
        (thing, { graph }) => thing.kind === "label" && boundariesOf(graph, thing).length > 1,
        takeNextBoundary,
      ),
    },
    noBoundary: {
      does: "",
      keys: [" "],
      ...onLabel(() => toast("The model has no other boundary for this span.")),
    },
    goOn: {
      does: "",
      keys: ["Enter"],
      ...on(
        (_, { stepping }) => stepping,
        (editor) => step(editor, 1),
      ),
    },
    rejectPhrase: {
      does: "Reject these words everywhere",
      keys: DELETE.map((key) => `Shift+${key}`),
      button: "Reject phrase",
      ...on((thing) => isPhrase(thing) && thing.suggested, rejectEverywhere),
    },
    acceptAbove: {
      does: "Accept all at or above the slider",
      keys: ["Shift+Enter"],
      run: acceptConfident,
    },
    acceptAll: { does: "Accept all that remain", keys: ["Ctrl+Shift+Enter"], run: acceptRemaining },
    acceptAndFinish: {
      does: "Accept all that remain, and mark done",
      keys: ["Ctrl+Alt+Enter"],
      ...finishing(true),
    },
    rejected: {
      does: "List what you rejected, to take it back",
      keys: ["Shift+x"],
      run: (editor, chord) => {
        const kind = /** @type {HTMLSelectElement} */ (byId("list-kind"));
        const shown = sidebarTab() === "annotations" && kind.value === "rejected";
        kind.value = shown ? "all" : "rejected";
        if (shown) return turnSidebar("annotations", "")(editor, chord);
        enterSidebar(editor, "annotations", chord && "#list button");
      },
    },
  }),
  ...grouped("Spans", {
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
  }),
  ...grouped("Links", {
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
  }),
  ...grouped("Any annotation", {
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
  }),
  ...grouped("Document", {
    undo: { does: "Undo", keys: ["Ctrl+z"], run: (editor) => travel(editor, -1) },
    redo: { does: "Redo", keys: ["Ctrl+Shift+z", "Ctrl+y"], run: (editor) => travel(editor, 1) },
    finish: { does: "Mark done, or approve, and go on", keys: ["Ctrl+Enter"], ...finishing(false) },
    comment: {
      does: "Ask the reviewer; in a review, comment",
      keys: ["Shift+q"],
      when: canChange,
      run: comment,
    },
    passOn: {
      does: "Skip; in a review, send back",
      keys: ["Shift+k"],
      when: canChange,
      run: passOn,
    },
    annotations: {
      does: "Show or hide the list of annotations",
      keys: ["Shift+i"],
      run: turnSidebar("annotations", "#list-query"),
    },
    guidelines: {
      does: "Show or hide the guidelines",
      keys: ["Shift+g"],
      run: turnSidebar("guidelines", "#guidelines"),
    },

    help: { does: "These keys", keys: ["?"], run: () => showKeys(Object.values(COMMANDS)) },
  }),
};

/** @param {Editor} editor @param {Command} command */
export async function perform(editor, command, chord = "") {
  try {
    await command.run(editor, chord);
  } catch (error) {
    editor.report(error);
  }
}
