// Asking the server for suggestions: while a worker is at them, after a span edit, and now and then.
/** @import { Editor } from "../editor.js" */

const SHORTEST_WAIT = 40;
const LONGEST_WAIT = 5000;
const AFTER_EDIT = 250;
const AHEAD_WAIT = 500;
/** How soon an open editor notices a new live version. */
const IDLE_WAIT = 15_000;

/** @param {Editor} editor */
export function watchSuggestions(editor) {
  let [plan, timer, waited] = ["", 0, 0];

  /** The next documents, where they still lack the live version's suggestions. */
  function lagging() {
    const { next, next_to_do: nextToDo, suggestions } = editor.session.data;
    return [...new Set([next, nextToDo])]
      .flatMap((id) => (id && editor.library.sessions.get(id)) || [])
      .filter(({ data: { suggestions: theirs } }) => {
        const older = theirs.state === "ready" && theirs.model !== suggestions.model;
        return theirs.state === "waiting" || (suggestions.model && older);
      });
  }

  function schedule() {
    const { spanEdits, data } = editor.session;
    let wait = IDLE_WAIT;
    if (spanEdits) wait = AFTER_EDIT;
    // A warm worker answers in a blink, and a first training takes a while.
    else if (data.suggestions.state === "waiting")
      wait = Math.min(LONGEST_WAIT, Math.max(SHORTEST_WAIT, waited / 6));
    else if (lagging().length) wait = Math.min(IDLE_WAIT, Math.max(AHEAD_WAIT, waited / 2));
    waited += wait;
    clearTimeout(timer);
    timer = setTimeout(() => poll().then(schedule, schedule), wait);
  }

  async function poll() {
    const { session } = editor;
    if (document.hidden || (session.spanEdits && session.outbox.queue.length)) return;
    const { model } = session.data.suggestions;
    await session.pollSuggestions();
    const { state, model: live } = session.data.suggestions;
    // Fetching the document is what has a new version read the next ones.
    if (live && live !== model) await session.refresh();
    if (state !== "waiting") await Promise.all(lagging().map((next) => next.pollSuggestions(true)));
  }

  return () => {
    const { spanEdits, data } = editor.session;
    const now = String([data.id, spanEdits, data.suggestions.state, lagging().length]);
    if (now === plan) return;
    [plan, waited] = [now, 0];
    schedule();
  };
}
