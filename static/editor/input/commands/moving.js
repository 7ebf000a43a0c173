/** @import { Editor } from "../../editor.js" */
import { toast } from "../../view/dialogs.js";
import { openFind } from "../../view/find.js";
import { moveByRow, moveByWord, stepAim, stepTo } from "../movement.js";
import { both, directionOf, grouped } from "./command.js";

/** @param {"previous" | "next"} which */
const turnTo = (which) => (/** @type {Editor} */ editor) => {
  const id = editor.session.data[which];
  return id ? editor.open(id) : toast(`There is no ${which} document.`);
};

export const MOVING = grouped("Move", {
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
});
