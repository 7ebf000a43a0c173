// The shapes of docs/api.md, and the editor's own view of them.

/** A start and an exclusive end: code points in an entry, UTF-16 units everywhere else. */
export type Extent = [number, number];
export type Origin =
  "hand" | "imported" | "suggested" | "accepted" | "bulk-accepted" | "corrected" | "agreed";
export type Mode = "annotate" | "review" | "view";

export interface Provenance {
  id: string;
  origin?: Origin;
  model?: number | null;
  confidence?: number | null;
}
interface Typed extends Provenance {
  type: string;
}
export interface Span extends Typed {
  kind: "span";
  fragments: Extent[];
}
export interface Relation extends Typed {
  kind: "relation";
  source: string;
  target: string;
  roles?: [string, string];
}
export interface EventItem extends Typed {
  kind: "event";
  trigger: string;
  arguments?: [string, string][];
  role_confidences?: number[];
}
export interface Equivalence extends Typed {
  kind: "equivalence";
  members: string[];
}
export interface Attribute extends Typed {
  kind: "attribute";
  target: string;
  value?: string;
}
export interface Reference extends Typed {
  kind: "reference";
  target: string;
  database: string;
  key: string;
  text?: string;
}
export interface Note extends Typed {
  kind: "note";
  target: string;
  text: string;
}
export interface Rejection extends Typed {
  kind: "rejection";
}
/** The decision on a suggested role that was taken, since the role itself is part of its event. */
export interface Approval extends Typed {
  kind: "approval";
}
/** One argument of a suggested event, decided on its own. It is never stored. */
export interface SuggestedRole extends Typed {
  kind: "role";
  source: string;
  target: string;
}
export type Detail = Attribute | Reference | Note;
export type Item = Span | Relation | EventItem | Equivalence | Detail | SuggestedRole;
export type Entry = Item | Rejection | Approval;

export interface Operation {
  id: string;
  before: Entry | null;
  after: Entry | null;
}
export interface Batch {
  id: string;
  time: number;
  operations: Operation[];
  /** What the operations point to, so that it can be put back if another tab removes it. */
  context: Entry[];
}

/** What a person can focus. `span` is where it stands in reading order. */
interface Focusable {
  id: string;
  type: string;
  suggested: boolean;
  span: Span;
}
/** A label above the text: a span, or an event in its trigger's place. */
export interface Label extends Focusable {
  kind: "label";
  item: Span | EventItem;
}
/** An arc between two labels: a relation, an event's role, or neighbours in an equivalence set. */
export interface Link extends Focusable {
  kind: "link";
  item: Relation | EventItem | Equivalence | SuggestedRole;
  source: string;
  target: string;
}
export interface Remark extends Focusable {
  kind: "detail";
  item: Detail;
}
export type Thing = Label | Link | Remark;

export interface DrawnType {
  name: string;
  label: string;
  short: string;
  colour: string;
  key: string;
  retired?: boolean;
}
export interface Role {
  name: string;
  allowed: string[];
  seen: string[];
  least: number;
  most: number | null;
}
export interface SpanType extends DrawnType {
  event: boolean;
  roles: Role[];
}
export interface Ends {
  sources: string[];
  targets: string[];
}
export interface RelationType extends DrawnType {
  symmetric: boolean;
  transitive: boolean;
  roles: [string, string];
  allowed: Ends[];
  seen: [string, string][];
}
export interface AttributeType {
  name: string;
  targets: string[];
  values: string[];
  default: string;
}
export interface SchemaData {
  spans: SpanType[];
  relations: RelationType[];
  attributes: AttributeType[];
  overlaps: { ends: Ends; ways: string[] }[];
}
export interface LinkChoice extends DrawnType {
  role: boolean;
  source: string;
  target: string;
}

/** A start, an end, a type and a confidence. */
export type SpanHint = [number, number, string, number];
/** A source's start, end and type, a target's, and the likeliest link between them. */
export type LinkHint = [number, number, string, number, number, string, string];
/** What comes with a model's suggestions. */
export interface Extras {
  model?: number | null;
  hints?: { spans?: SpanHint[]; links?: LinkHint[]; nestings?: [string, string][] | null };
  /** For the spans that the person added or fixed. */
  links?: { items?: Item[]; replaced?: string[]; hints?: LinkHint[] };
}
export interface SuggestionsData extends Extras {
  state: "waiting" | "ready" | "unavailable";
  message: string;
  items: Item[];
  /** In a review: the annotators, and those of them who say each item. */
  people?: string[];
  said?: Record<string, string[]>;
}

/** One of the kind "kept" is not stored, and names its `item`. */
export interface Comment {
  id?: number;
  kind: "question" | "skip" | "comment" | "answer" | "flag" | "kept";
  author?: string;
  to?: string | null;
  text: string;
  place: Extent | null;
  item?: string;
}
export interface DocumentData {
  id: number;
  name: string;
  text: string;
  url: string;
  status: string;
  finished: boolean;
  notice: string;
  revision: number;
  entries: Entry[];
  suggestions: SuggestionsData;
  comments: Comment[];
  previous: number | null;
  next: number | null;
  next_to_do: number | null;
}
export interface Boot {
  mode: Mode;
  user: { id: number; name: string };
  project: {
    id: number;
    name: string;
    url: string;
    role: string;
    schema: SchemaData;
    schema_url: string | null;
    models_url: string | null;
  };
  document: DocumentData;
}
