// The cases that tests/mlcore/test_edit_fixtures.py also runs through the server's rules.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";

import { AnnotationSet, InvalidEdit } from "../../static/editor/state/entries.js";
import { DocumentText } from "../../static/editor/state/text.js";

const { text, cases } = JSON.parse(
  readFileSync(new URL("../fixtures/edits.json", import.meta.url)),
);

for (const { name, entries, operations, result, conflicts } of cases) {
  test(name, () => {
    const set = new AnnotationSet(entries);
    const apply = () => set.apply(operations, new DocumentText(text).points);
    if (result) apply();
    else assert.throws(apply, conflicts ? { ids: conflicts } : InvalidEdit);
    assert.deepEqual(set.entries, new AnnotationSet(result ?? entries).entries);
  });
}
