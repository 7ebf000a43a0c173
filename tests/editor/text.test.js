import assert from "node:assert/strict";
import test from "node:test";

import fc from "fast-check";

import "./support.js";
import { DocumentText } from "../../static/editor/state/text.js";

const awkward = fc.string({
  unit: fc.constantFrom("a", "Zn", " ", "𝛼", "e\u0301", "👩‍🔬", "\r\n", "\u00a0", "שלום", "-"),
  maxLength: 30,
  size: "max",
});

test("offsets in code points and in UTF-16 slice the same text", () =>
  fc.assert(
    fc.property(awkward, fc.nat(), fc.nat(), (value, a, b) => {
      const text = new DocumentText(value);
      const points = [a, b].map((n) => n % (text.points + 1)).sort((x, y) => x - y);
      assert.equal(value.slice(...text.toUnits(points)), [...value].slice(...points).join(""));
      assert.deepEqual(text.toPoints(text.toUnits(points)), points);
    }),
  ));

test("a selection is trimmed and never ends inside a grapheme", () =>
  fc.assert(
    fc.property(awkward, fc.nat(), fc.nat(), fc.boolean(), (value, a, b, byCharacter) => {
      const extent = [a, b].map((n) => n % (value.length + 1)).sort((x, y) => x - y);
      const snapped = new DocumentText(value).snap(extent, byCharacter);
      if (!snapped) return assert.equal(value.slice(...extent).trim(), "");
      const edges = [...new Intl.Segmenter().segment(value)].map(({ index }) => index);
      assert.ok(snapped.every((at) => at === value.length || edges.includes(at)));
      assert.equal(value.slice(...snapped), value.slice(...snapped).trim());
    }),
  ));

test("occurrences are whole words, and short ones match case", () => {
  const text = new DocumentText("As in gas, as As. Thin  film, thin\nfilm, thin films (a+b)");
  const found = (phrase) => text.occurrences(phrase).map((extent) => text.value.slice(...extent));
  assert.deepEqual(found("As"), ["As", "As"]);
  assert.deepEqual(found("thin film"), ["Thin  film", "thin\nfilm"]);
  assert.deepEqual(found("(a+b)"), ["(a+b)"]);
});
