"""The editor as a person works it: by mouse and keys, on the words that they see."""

import re

from playwright.sync_api import expect

# The window's points just inside the first and last characters of a phrase on screen.
_ENDS_OF_PHRASE = """([phrase, occurrence]) => {
  const characters = [];
  for (const line of document.querySelectorAll("#sheet .line")) {
    const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); )
      for (let at = 0; at < node.length; at++) characters.push([node, at]);
  }
  const text = characters.map(([node, at]) => node.data[at]).join("");
  let start = -1;
  for (let seen = 0; seen <= occurrence; seen++) start = text.indexOf(phrase, start + 1);
  if (start < 0) throw new Error(`"${phrase}" is not on screen`);
  return [[start, 0], [start + phrase.length - 1, 1]].map(([index, side]) => {
    const [node, at] = characters[index];
    const range = new Range();
    range.setStart(node, at + side);
    const { x, y, height } = range.getClientRects()[0];
    return [x + (side ? -1 : 1), y + height / 2];
  });
}"""


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Editor:
    def __init__(self, page):
        self.page = page
        self.save_state = page.locator("#save-state")
        self.picker = page.locator("#picker")
        self.dialog = page.locator("#dialog")
        self.subject = page.locator("#subject")
        self.toast = page.locator("#toast")
        self.labels = page.locator("#sheet .label")
        self.captions = page.locator("#sheet .caption")
        self.suggested_labels = page.locator("#sheet .label.suggested")

    def open(self, url):
        self.page.goto(url)
        return self.drawn()

    def drawn(self, document_id=None):
        """Wait for the first screen of a document."""
        attribute = f'data-document="{document_id}"' if document_id else "data-document"
        self.page.wait_for_selector(f"#editor[{attribute}]")
        return self

    def gone_on_from(self, document_id):
        """Wait for another document. Which one depends on what others have been handed."""
        self.page.wait_for_selector(f'#editor[data-document]:not([data-document="{document_id}"])')
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def ends_of(self, phrase, occurrence=0):
        return self.page.evaluate(_ENDS_OF_PHRASE, [phrase, occurrence])

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def select(self, phrase, occurrence=0):
        self.drag(*self.ends_of(phrase, occurrence))

    def mark(self, phrase, key, occurrence=0):
        """Select a phrase and press a type's key."""
        self.select(phrase, occurrence)
        self.press(key)

    def label(self, span_id):
        return self.page.locator(f'[data-span="{span_id}"]')

    def label_on(self, phrase):
        """The label of the first span, the person's or a suggested one, on exactly a phrase."""
        state = self.state()
        drawn = self.labels.evaluate_all("(labels) => labels.map((label) => label.dataset.span)")
        return next(
            self.label(item["id"])
            for item in (*state["entries"], *state["suggestions"]["items"])
            if item["id"] in drawn and _quote(state["text"], item) == phrase
        )

    def link(self, source, target, key=None):
        """Drag from one phrase's label to another's, and press a type's key if one is given."""
        self.drag(centre(self.label_on(source)), centre(self.label_on(target)))
        if key:
            self.press(key)

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def state(self):
        """The document as the server has it, once everything is saved."""
        expect(self.save_state).to_have_text("Saved")
        site, number = re.match(r"(.*)/projects/\d+/documents/(\d+)/", self.page.url).groups()
        return self.page.request.get(f"{site}/api/v1/documents/{number}/").json()

    def entries(self, kind):
        return [entry for entry in self.state()["entries"] if entry["kind"] == kind]

    def spans(self):
        """The saved spans as sorted (type, words) pairs."""
        state = self.state()
        spans = (entry for entry in state["entries"] if entry["kind"] == "span")
        return sorted((span["type"], _quote(state["text"], span)) for span in spans)

    def links(self):
        """The saved relations, roles and equivalence sets as sorted (type, words, ...) tuples."""
        state = self.state()
        entries = {entry["id"]: entry for entry in state["entries"]}

        def words(key):
            return _quote(state["text"], entries[entries[key].get("trigger", key)])

        links = []
        for key, entry in entries.items():
            if entry["kind"] == "relation":
                links.append((entry["type"], words(entry["source"]), words(entry["target"])))
            if entry["kind"] == "equivalence":
                links.append((entry["type"], *sorted(map(words, entry["members"]))))
            links += [(role, words(key), words(end)) for role, end in entry.get("arguments", ())]
        return sorted(links)


def _quote(text, span):
    return " ".join(text[start:end] for start, end in span.get("fragments", ()))
