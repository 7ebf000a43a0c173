import { boundariesOf } from "../../state/hints.js";
import { toast } from "../../view/dialogs.js";
import { byId } from "../../view/dom.js";
import { sidebarTab } from "../../view/sidebar.js";
import {
  acceptConfident,
  acceptRemaining,
  decide,
  rejectEverywhere,
  step,
  takeNextBoundary,
} from "../reviewing.js";
import { both, DELETE, directionOf, grouped, isPhrase, on, onLabel } from "./command.js";
import { enterSidebar, finishing, turnSidebar } from "./document.js";

export const SUGGESTIONS = grouped("Suggestions", {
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
});
