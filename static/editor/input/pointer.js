/** @import { Editor } from "../editor.js" */
/** @import { Extent, Label } from "../state/types.js" */
import { afterPaint, byId } from "../view/dom.js";
import { aimEnd, aimLink, setFragment, useSelection } from "./annotate.js";
import { COMMANDS, perform } from "./commands.js";
import { decide } from "./reviewing.js";

const DRAG_DISTANCE = 5;
const SCROLL_ZONE = 30;

/** @param {EventTarget | null} target */
function idAt(target) {
  return (target instanceof Element && target.closest("[data-id]")?.getAttribute("data-id")) || "";
}

/** @param {Editor} editor */
export function listenToPointer(editor) {
  const { sheet, overlay } = editor;
  sheet.element.addEventListener("mousedown", (event) => {
    const { target } = event;
    if (event.button || !(target instanceof Element) || target.closest("[data-command]")) return;
    if (target === sheet.element && event.offsetX >= target.clientWidth) return;
    editor.stepping = false;
    const id = idAt(target);
    const grip = target instanceof HTMLElement && target.matches(".grip") ? target.dataset : null;
    if (!id && !grip) return selectText(editor, event);
    event.preventDefault();
    getSelection()?.removeAllRanges();
    sheet.element.focus({ preventScroll: true });
    const { thing } = editor;
    if (grip && thing?.kind === "label")
      dragEdge(editor, event, thing, Number(grip.fragment), Number(grip.side));
    else if (grip && thing?.kind === "link")
      dragLink(editor, event, () =>
        aimEnd(editor, thing, grip.end === "source" ? "source" : "target"),
      );
    else if (editor.aim?.fits) choose(editor, id);
    else {
      editor.aim = null;
      editor.focus(id, false);
      if (editor.thing?.kind === "label") dragLink(editor, event, () => aimLink(editor, id));
    }
  });
  sheet.element.addEventListener("dblclick", ({ target }) => {
    if (idAt(target) && COMMANDS.retype.when?.(editor)) perform(editor, COMMANDS.retype);
  });
  sheet.element.addEventListener("contextmenu", (event) => {
    const id = idAt(event.target);
    const thing = id && !editor.aim && editor.graph.thing(id);
    if (!thing || !thing.suggested) return;
    event.preventDefault();
    decide(editor, thing, false, false);
  });
  sheet.element.addEventListener("dragstart", (event) => event.preventDefault());
  /** @param {MouseEvent} event */
  const hover = ({ target }) => {
    if (overlay.hoverId === idAt(target)) return;
    overlay.hoverId = idAt(target);
    overlay.draw();
  };
  sheet.element.addEventListener("mouseover", hover);
  sheet.element.addEventListener("mouseleave", hover);
  sheet.element.addEventListener("wheel", () => editor.picker.close(), { passive: true });
}

/**
 * Follow the mouse until its button is let go. `move` is called only once it has really moved.
 * @param {MouseEvent} start @param {(event: MouseEvent) => void} move
 * @param {(event: MouseEvent, moved: boolean) => void} end
 */
function track(start, move, end) {
  const control = new AbortController();
  const { signal } = control;
  let moved = false;
  addEventListener(
    "mousemove",
    (event) => {
      moved ||=
        Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) >= DRAG_DISTANCE;
      if (moved) move(event);
    },
    { signal },
  );
  addEventListener(
    "mouseup",
    (event) => {
      control.abort();
      end(event, moved);
    },
    { signal },
  );
}

/** @param {Editor} editor @param {MouseEvent} event */
function scrollAtEdges({ sheet: { element } }, { clientY }) {
  const { top, bottom } = element.getBoundingClientRect();
  element.scrollTop +=
    Math.min(0, clientY - top - SCROLL_ZONE / 3) + Math.max(0, clientY - bottom + SCROLL_ZONE / 3);
}

/** The innermost label on the text under the mouse. @param {Editor} editor @param {MouseEvent} event */
function labelUnder(editor, { clientX, clientY }) {
  const { graph, sheet } = editor;
  const at = sheet.offsetAt(clientX, clientY);
  const labels = graph
    .spansAt(graph.text.toPoints([at, at]))
    .map((span) => graph.labelsOn(span)[0]);
  return labels.findLast((label) =>
    editor.overlay
      .rectsOf(label)
      .some(
        ({ left, right, top, bottom }) =>
          left <= clientX && clientX <= right && top <= clientY && clientY <= bottom,
      ),
  );
}

/** Give the waiting command a label, or cancel it. @param {Editor} editor @param {string} id */
function choose(editor, id) {
  const { aim } = editor;
  const label = editor.graph.thing(id);
  if (aim && label?.kind === "label" && id !== aim.from) {
    editor.focusId = id;
    return aim.take();
  }
  editor.aim = null;
  editor.focus(aim?.from ?? "", false);
}

/** This restyles every label, which the edit need not wait for. @param {Editor} editor */
function endSelecting({ sheet }) {
  afterPaint(() => {
    if (sheet.holding) return;
    sheet.element.classList.remove("selecting");
    sheet.draw();
  });
}

/** @param {Editor} editor @param {MouseEvent} start */
function selectText(editor, start) {
  const { sheet, graph } = editor;
  // Otherwise a drag that begins in the last selection would pick it up instead of selecting.
  if (!start.shiftKey && start.detail < 2) getSelection()?.removeAllRanges();
  if (editor.selection) {
    editor.selection = null;
    editor.render();
  }
  sheet.holding = true;
  track(
    start,
    () => sheet.element.classList.add("selecting"),
    (event) => {
      sheet.holding = false;
      endSelecting(editor);
      const native = sheet.selected();
      const extent = native && graph.text.snap(native, event.altKey);
      if (extent && editor.pinned && !editor.aim) {
        editor.selection = extent;
        return useSelection(editor);
      }
      if (extent && !editor.aim?.fits) {
        const ranges = sheet.ranges(extent);
        const [first, last] = [ranges[0], ranges[ranges.length - 1]];
        getSelection()?.setBaseAndExtent(
          first.startContainer,
          first.startOffset,
          last.endContainer,
          last.endOffset,
        );
        editor.select(extent);
        return useSelection(editor);
      }
      if (native) getSelection()?.removeAllRanges();
      const id = labelUnder(editor, event)?.id ?? "";
      if (editor.aim?.fits) return choose(editor, id);
      if (!editor.aim) editor.focus(native ? "" : id, false);
      editor.caret = graph.text.unitAt(sheet.offsetAt(event.clientX, event.clientY))[0];
    },
  );
}

/** @param {Editor} editor @param {MouseEvent} start @param {() => void} takeAim */
function dragLink(editor, start, takeAim) {
  const { sheet } = editor;
  const line = byId("rubber-band");
  const scrolled = sheet.element.scrollTop;
  let begun = false;
  track(
    start,
    (event) => {
      if (!begun) {
        takeAim();
        editor.render();
      }
      begun = true;
      scrollAtEdges(editor, event);
      const [x, y] = [start.clientX, start.clientY + scrolled - sheet.element.scrollTop];
      const curve = `M${x} ${y}Q${(x + event.clientX) / 2} ${Math.min(y, event.clientY) - 30} ${event.clientX} ${event.clientY}`;
      line.setAttribute("d", editor.aim ? curve : "");
    },
    (event, moved) => {
      line.setAttribute("d", "");
      if (moved && editor.aim)
        choose(editor, idAt(event.target) || (labelUnder(editor, event)?.id ?? ""));
    },
  );
}

/** @param {Editor} editor @param {MouseEvent} start @param {Label} label @param {number} index @param {number} side */
function dragEdge(editor, start, label, index, side) {
  const { sheet, overlay, graph } = editor;
  const old = graph.text.toUnits(label.span.fragments[index]);
  // The grip hangs below the row that it belongs to.
  const lift = 14;
  sheet.element.classList.add("selecting");
  track(
    start,
    (event) => {
      scrollAtEdges(editor, event);
      const at = sheet.offsetAt(event.clientX, event.clientY - lift);
      const snapped = graph.text.snap(side ? [old[0], at] : [at, old[1]], event.altKey);
      if (snapped) overlay.preview = /** @type {Extent} */ (old.with(side, snapped[side]));
      overlay.draw();
    },
    () => {
      const { preview } = overlay;
      overlay.preview = null;
      endSelecting(editor);
      if (preview && editor.focusId === label.id && String(preview) !== String(old))
        setFragment(editor, label, index, preview);
      else overlay.draw();
    },
  );
}
