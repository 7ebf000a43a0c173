import { Editor } from "./editor.js";
import { listenToControls } from "./input/controls.js";
import { listenToKeys } from "./input/keyboard.js";
import { listenToPointer } from "./input/pointer.js";
import { watchSuggestions } from "./input/watching.js";
import { actionBar, toolbar } from "./view/bars.js";
import { detailsPanel } from "./view/details.js";
import { toast } from "./view/dialogs.js";
import { differenceBar } from "./view/difference.js";
import { byId } from "./view/dom.js";
import { findBar } from "./view/find.js";
import { annotationList, restoreSidebar } from "./view/sidebar.js";
import { suggestionBar } from "./view/suggestion-bar.js";

restoreSidebar();
const editor = new Editor(JSON.parse(byId("boot").textContent));
editor.panels = [
  toolbar,
  suggestionBar,
  ...{ annotate: [watchSuggestions], review: [differenceBar], view: [] }[editor.mode],
  actionBar,
  annotationList,
  detailsPanel,
  findBar,
].map((panel) => panel(editor));
editor.show(editor.session);
listenToKeys(editor);
listenToPointer(editor);
listenToControls(editor);
editor.sheet.element.focus({ preventScroll: true });

// The browser loads its word rules on first use, which would hold up the first selection.
setTimeout(() => editor.graph.text.unitAt(0), 100);

function followLink() {
  const { text } = editor.graph;
  const link = new URLSearchParams(location.hash.slice(1));
  const [id, at] = [link.get("item"), link.get("at")];
  const [start, end] =
    /^(\d+)-(\d+)$/
      .exec(at ?? "")
      ?.slice(1)
      .map(Number) ?? [];
  const inText = start <= end && end <= text.points;
  editor.mark(inText ? text.toUnits([start, end]) : null);
  if (id && editor.graph.thing(id)) editor.focus(id, !inText);
  else if (id && !inText) toast("The linked annotation is not among yours in this document.");
  else if (at && !inText) toast("The linked place is not in this document.");
}
followLink();
addEventListener("hashchange", followLink);

history.replaceState(editor.session.data.id, "");
addEventListener("popstate", ({ state }) => {
  if (state && state !== editor.session.data.id)
    editor.open(state, false).catch((error) => editor.report(error));
});

// Coming back is when a login may have been renewed, or another tab may have saved.
function catchUp() {
  for (const { outbox } of editor.library.unsaved()) if (!outbox.blocked) outbox.send();
  editor.library.recover();
  editor.session.refresh().catch(() => {});
}
addEventListener("focus", catchUp);
addEventListener("online", catchUp);
addEventListener("pageshow", ({ persisted }) => persisted && catchUp());

addEventListener("beforeunload", (event) => {
  // Leaving a field stores what was typed in it.
  editor.sheet.element.focus({ preventScroll: true });
  const unsaved = editor.library.unsaved();
  for (const { outbox } of unsaved) if (!outbox.error) outbox.send();
  if (unsaved.some(({ outbox }) => !outbox.durable)) event.preventDefault();
});
