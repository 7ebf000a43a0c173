/** @import { Editor } from "../editor.js" */
/** @import { Detail, Remark, Thing } from "../state/types.js" */
import { accept, claim, remove, reshape, revise } from "../state/actions.js";
import { detailText, nameOf } from "../state/describe.js";
import { newId } from "../state/entries.js";
import { problemOf } from "../state/schema.js";
import { toast } from "./dialogs.js";
import { byId, fill, h } from "./dom.js";

/** @param {Thing | null} thing @returns {thing is Thing} */
export function takesDetails(thing) {
  return thing?.kind === "label" || thing?.item.kind === "relation";
}

/** The attributes, references, note and fragments of what is focused. @param {Editor} editor */
export function detailsPanel(editor) {
  const panel = byId("details");
  let shown = "";
  panel.addEventListener("click", () => editor.render());
  return () => {
    // A click that ends typing in one field must not lose the control under it.
    if (panel.matches(":active")) return;
    const { graph, thing } = editor;
    panel.hidden = !takesDetails(thing);
    const details = thing ? graph.detailsOf(thing) : [];
    const signature = JSON.stringify([editor.session.data.id, thing, details]);
    if (!takesDetails(thing) || signature === shown) return;
    shown = signature;
    const active =
      panel.contains(document.activeElement) && document.activeElement?.getAttribute("name");
    fill(panel, h("h2", {}, `${nameOf(graph, thing)} details`), ...fields(editor, thing, details));
    if (active === false) return;
    const field = panel.querySelector(`[name="${CSS.escape(active ?? "")}"]`);
    (field instanceof HTMLElement ? field : editor.sheet.element).focus();
  };
}

/** @param {Editor} editor @param {Thing} thing @param {Remark[]} details */
function fields(editor, thing, details) {
  const { graph, session } = editor;
  /** Add, change or, with null, remove a detail. @param {Remark | undefined} old @param {object | null} values */
  const store = (old, values) => {
    const edit = () => {
      if (!graph.thing(thing.id)) return;
      if (!values) return old && remove(graph, old);
      if (thing.kind === "label") claim(graph, thing.id);
      accept(graph, old?.id ?? thing.id);
      const base = (old && graph.own.item(old.id)) ?? { id: newId(), target: thing.id };
      revise(graph.own, /** @type {Detail} */ ({ ...base, ...values }));
    };
    if (session === editor.session) editor.edit(edit);
    else session.edit(edit);
  };
  /** @param {string} text @param {() => void} click */
  const removable = (text, click, problem = "") =>
    h(
      "p",
      { class: problem ? "removable danger" : "removable", title: problem || text },
      h("span", { dir: "auto" }, text),
      h("button", { class: "quiet", "aria-label": `Remove ${text}`, click }, "✕"),
    );

  const sound = details.filter((detail) => !problemOf(graph, detail));
  /** @type {(Remark | undefined)[]} */
  const edited = [];
  const attributes = graph.schema.attributesOf(thing.type).map(({ name, values }) => {
    const old = sound.find(({ item }) => item.kind === "attribute" && item.type === name);
    edited.push(old);
    const current = old?.item.kind === "attribute" && old.item.value;
    const control = values.length
      ? h(
          "select",
          { name },
          ...["", ...values].map((value) =>
            h("option", { value, selected: value === current }, value || "None"),
          ),
        )
      : h("input", { type: "checkbox", name, checked: Boolean(old) });
    control.addEventListener("change", () => {
      const on = control instanceof HTMLInputElement ? control.checked : control.value;
      store(old, on ? { kind: "attribute", type: name, value: values.length ? on : "" } : null);
    });
    return h("label", { class: "attribute" }, h("span", {}, name), control);
  });

  const oldNote = details.find(({ item }) => item.kind === "note");
  const note = h(
    "textarea",
    { name: " note", rows: 2, dir: "auto" },
    oldNote && detailText(oldNote.item),
  );
  note.addEventListener("change", () => {
    const text = note.value.trim();
    store(oldNote, text ? { kind: "note", type: oldNote?.type ?? "AnnotatorNotes", text } : null);
  });

  const reference = h("input", {
    name: " reference",
    placeholder: "Database:key name",
    autocomplete: "off",
  });
  reference.addEventListener("change", () => {
    const [, database, key, text] =
      /^([^\s:]{1,100}):(\S{1,300})(?:\s+(.*))?$/.exec(reference.value.trim()) ?? [];
    if (key) store(undefined, { kind: "reference", type: "Reference", database, key, text });
    else if (reference.value.trim())
      toast("Write a reference as Database:key, for example ChEBI:27363 zinc.");
  });

  const { fragments } = thing.span;
  return [
    ...(thing.kind === "label" && fragments.length > 1 ? fragments : []).map((fragment) =>
      removable(`“${graph.text.quote([fragment])}”`, () =>
        editor.edit(() =>
          reshape(
            graph,
            graph.label(thing.id),
            fragments.filter((other) => other !== fragment),
          ),
        ),
      ),
    ),
    ...attributes,
    h("label", {}, h("span", {}, "Note"), note),
    h("label", {}, h("span", {}, "Add a reference"), reference),
    ...details
      .filter((detail) => detail !== oldNote && !edited.includes(detail))
      .map((detail) =>
        removable(detailText(detail.item), () => store(detail, null), problemOf(graph, detail)),
      ),
  ];
}
