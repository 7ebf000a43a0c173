/** @import { Graph } from "./state/graph.js" */
/** @import { Session } from "./state/session.js" */
/** @import { Boot, Extent, Label, Thing } from "./state/types.js" */
import { Api, ApiError } from "./state/api.js";
import { extentOf, InvalidEdit } from "./state/entries.js";
import { Library } from "./state/library.js";
import { Schema } from "./state/schema.js";
import { Arrivals } from "./view/arrivals.js";
import { drawComments } from "./view/comments.js";
import { toast } from "./view/dialogs.js";
import { drawPalette } from "./view/bars.js";
import { afterPaint, byId } from "./view/dom.js";
import { Overlay } from "./view/overlay.js";
import { Picker } from "./view/picker.js";
import { showSaveState } from "./view/saving.js";
import { Sheet } from "./view/sheet.js";

/**
 * A command that is waiting for a label to be chosen or, without `fits`, for text.
 * @typedef {object} Aim
 * @property {string} from
 * @property {string} prompt
 * @property {(label: Label) => boolean} [fits]
 * @property {(key?: string) => void} take
 */

/** The open document, and what the person is pointing at in it. */
export class Editor {
  focusId = "";
  /** @type {Extent | null} */
  selection = null;
  /** The part of the selection that stays when keys extend it. @type {Extent} */
  pivot = [0, 0];
  /** Where keys go on from when nothing is selected or focused. @type {number | null} */
  caret = null;
  /** Text that a link or the list points to. @type {Extent | null} */
  marked = null;
  /** Whether the focus came by stepping through suggestions, so that a type's key goes on too. */
  stepping = false;
  pinned = "";
  /** @type {Aim | null} */
  aim = null;
  /** Redrawn after the text, since nobody waits for them. @type {(() => void)[]} */
  panels = [];
  #editing = false;
  #scheduled = false;
  #wanted = 0;

  /** @param {Boot} boot */
  constructor(boot) {
    this.mode = boot.mode;
    this.project = boot.project;
    this.schema = new Schema(boot.project.schema);
    this.library = new Library(this.schema, new Api(boot.user.id, boot.mode), () => this.render());
    this.session = this.library.add(boot.document);
    drawPalette(this);
    this.sheet = new Sheet(this.session, () => this.overlay.draw());
    this.overlay = new Overlay(this);
    this.picker = new Picker(this.sheet.element);
    this.arrivals = new Arrivals(this);
  }

  get graph() {
    return this.session.graph;
  }

  /** What is focused. */
  get thing() {
    return this.focusId ? this.graph.thing(this.focusId) : null;
  }

  /** @param {Thing} thing */
  extentOf(thing) {
    return this.graph.text.toUnits(extentOf(thing.span));
  }

  /** The selection, the focused thing's text, or a place in view. @returns {Extent} */
  get place() {
    const { thing } = this;
    if (this.selection) return this.selection;
    if (thing) return this.extentOf(thing);
    const at = this.caret ?? this.sheet.top;
    return [at, at];
  }

  /** @param {Session} session */
  show(session) {
    this.session = session;
    this.#wanted = session.data.id;
    this.focusId = "";
    this.selection = this.caret = this.aim = this.marked = null;
    this.picker.close();
    this.arrivals.reset();
    session.swapSuggestions();
    session.incoming = null;
    this.sheet.show(session);
    byId("document-name").textContent = session.data.name;
    document.title = `${session.data.name} · ${this.project.name}`;
    byId("editor").dataset.document = String(session.data.id);
    this.render();
    afterPaint(() => this.library.prepare(session));
  }

  /** Go to a document with no page load. @param {number} id */
  async open(id, remember = true) {
    const known = this.library.sessions.get(id);
    this.#wanted = id;
    const session = known ?? (await this.library.load(id));
    if (this.#wanted !== id) return;
    this.show(session);
    if (remember) history.pushState(id, "", session.data.url);
    if (known) afterPaint(() => session.refresh().catch(() => {}));
  }

  /** @param {string} id */
  focus(id, reveal = true) {
    if (this.focusId || this.selection) this.caret = this.place[0];
    this.focusId = id;
    this.stepping = false;
    this.#deselect();
    const { thing } = this;
    if (thing && reveal) this.sheet.reveal(this.extentOf(thing)[0]);
    this.render();
  }

  /** @param {Extent} extent @param {Extent} pivot */
  select(extent, pivot = extent) {
    this.focusId = "";
    this.stepping = false;
    this.selection = extent;
    this.pivot = pivot;
    this.picker.close();
    this.render();
  }

  /** Highlight some text and scroll to it, or with null let go. @param {Extent | null} extent */
  mark(extent) {
    this.marked = extent;
    if (extent) this.sheet.reveal(extent[0]);
    this.overlay.draw();
  }

  /** Make one undoable step, and focus the id that it returns. @param {(graph: Graph) => string | void} change */
  edit(change) {
    const [start] = this.place;
    this.#editing = true;
    try {
      this.focusId = this.session.edit(change) ?? this.focusId;
      this.caret = start;
      this.aim = null;
      this.#deselect();
      return true;
    } catch (error) {
      this.report(error);
      return false;
    } finally {
      this.#editing = false;
      this.arrivals.settle();
      this.render();
      this.arrivals.admit(true);
    }
  }

  /** @param {unknown} error */
  report(error) {
    if (!(error instanceof InvalidEdit || error instanceof ApiError)) throw error;
    toast(error.message);
  }

  render() {
    if (this.#editing) return;
    showSaveState(this);
    drawComments(this);
    this.sheet.draw();
    this.overlay.draw();
    if (this.#scheduled) return;
    this.#scheduled = true;
    afterPaint(() => {
      this.#scheduled = false;
      this.arrivals.admit();
      for (const panel of this.panels) panel();
    });
  }

  #deselect() {
    if (this.selection && this.sheet.selected()) getSelection()?.removeAllRanges();
    this.selection = null;
    this.picker.close();
  }
}
