import assert from "node:assert/strict";
import test from "node:test";

import fc from "fast-check";

import { Server } from "./support.js";
import { geometryOf } from "../../static/editor/layout/geometry.js";
import { collide } from "../../static/editor/layout/labels.js";
import { sceneOf } from "../../static/editor/layout/scene.js";
import { blocksOf, wrap } from "../../static/editor/layout/wrap.js";
import { DocumentText } from "../../static/editor/state/text.js";

const measure = (text, font) => text.length * (font === "text" ? 8 : 6);

function layOut(text, entries, width) {
  const { graph } = new Server(entries, [], text).open();
  return blocksOf(graph.text).map((block) => {
    const scene = sceneOf(graph, block, measure);
    const rows = wrap(graph.text, block, scene, width, measure);
    const xOf = ({ start, gaps }, at, isEnd) =>
      gaps.reduce(
        (x, [offset, gap]) => x + (offset < at || (offset === at && !isEnd) ? gap : 0),
        (at - start) * 8,
      );
    const locate = (row, [start, end]) => [
      [xOf(rows[row], start, false), xOf(rows[row], end, start < end)],
    ];
    return { block, rows, geometry: geometryOf(rows, scene, locate, width) };
  });
}

const word = fc.constantFrom(
  "a ",
  "of ",
  "zinc ",
  "TiO2/ZnO ",
  "nanoparticles ",
  "thin  ",
  "end.\n",
  "熔化",
  `${"x".repeat(70)} `,
);
const documents = fc
  .tuple(
    fc.array(word, { minLength: 2, maxLength: 70, size: "max" }),
    fc.array(fc.tuple(fc.nat(), fc.nat(40), fc.constantFrom("Material", "Task"), fc.nat(5)), {
      minLength: 1,
      maxLength: 25,
      size: "max",
    }),
    fc.array(fc.tuple(fc.nat(), fc.nat()), { maxLength: 15, size: "max" }),
  )
  .map(([words, places, pairs]) => {
    const text = words.join("");
    const spans = places.map(([at, length, type, split], index) => {
      const [start, end] = [at % text.length, Math.min(text.length, (at % text.length) + length)];
      const fragments =
        !split && end + 5 < text.length
          ? [
              [start, end],
              [end + 2, end + 5],
            ]
          : [[start, end]];
      return { kind: "span", id: `T${index}`, type, fragments };
    });
    const relations = pairs.map(([a, b], index) => ({
      kind: "relation",
      id: `R${index}`,
      type: "Uses",
      source: `T${a % spans.length}`,
      target: `T${b % spans.length}`,
    }));
    return { text, spans, relations };
  });

function forAnyLayout(check) {
  fc.assert(
    fc.property(documents, fc.integer({ min: 300, max: 1400 }), (document, width) => {
      const blocks = layOut(document.text, [...document.spans, ...document.relations], width);
      check({ ...document, width, blocks, geometry: blocks.flatMap((block) => block.geometry) });
    }),
  );
}

test("rows hold all the text, in order, within the width", () =>
  forAnyLayout(({ text, blocks, width }) => {
    const lines = blocks.map(({ rows }) =>
      rows.map(({ start, end }) => text.slice(start, end)).join(""),
    );
    assert.equal(lines.join("\n"), text.replace(/\n$/, ""));
    for (const { start, end, gaps } of blocks.flatMap(({ rows }) => rows)) {
      assert.ok(gaps.reduce((sum, [, gap]) => sum + gap, (end - start) * 8) <= width);
    }
  }));

test("no label or caption covers another, and a row is as tall as its highest", () =>
  forAnyLayout(({ geometry }) => {
    for (const { marks, arcs, height } of geometry) {
      const boxes = [
        ...marks.flatMap(({ label }) => label ?? []),
        ...arcs.filter(({ text }) => text).map(({ caption }) => caption),
      ];
      boxes.forEach((box, index) =>
        assert.ok(box.bottom >= 0 && !boxes.slice(index + 1).some((other) => collide(box, other))),
      );
      const tops = [
        ...marks.map(({ label, bracket }) => (label ?? bracket).top),
        ...arcs.map(({ caption }) => caption.top),
      ];
      assert.equal(height, Math.ceil(Math.max(0, ...tops)));
    }
  }));

test("every span has a label, and every relation touches the labels at both its ends", () =>
  forAnyLayout(({ spans, relations, geometry }) => {
    const labelled = geometry.flatMap(({ marks }) =>
      marks.filter(({ mark, label }) => label && mark.span),
    );
    assert.deepEqual(
      new Set(labelled.map(({ mark }) => mark.span)),
      new Set(spans.map(({ id }) => id)),
    );
    const touches = (relation, end, side) =>
      geometry.some(({ marks, arcs }) =>
        arcs.some(({ look, ends, points }) => {
          const [x, y] = points.at(-side);
          const box = marks.find(({ mark, label }) => label && mark.span === end)?.label;
          return (
            look.id === relation &&
            ends[side] &&
            box?.left <= x &&
            x <= box.right &&
            box.bottom <= y &&
            y <= box.top
          );
        }),
      );
    for (const { id, source, target } of relations)
      assert.ok(touches(id, source, 0) && touches(id, target, 1), id);
  }));

test("linked neighbours are spaced for a straight arrow", () => {
  const spans = [0, 3].map((start) => ({
    kind: "span",
    id: `T${start}`,
    type: "Material",
    fragments: [[start, start + 2]],
  }));
  const relation = { kind: "relation", id: "R", type: "Part-of", source: "T0", target: "T3" };
  const [
    {
      geometry: [row],
    },
  ] = layOut("Cu Ni", [...spans, relation], 600);
  assert.equal(row.arcs[0].points.length, 2);
  assert.equal(row.height, row.marks[0].label.top);
});

test("a very long line is cut into blocks that lose nothing", () => {
  for (const value of ["The zinc melts. ".repeat(2000), "𝛼".repeat(9001)]) {
    const parts = blocksOf(new DocumentText(value)).map(({ start, end }) =>
      value.slice(start, end),
    );
    assert.equal(parts.join(""), value);
    assert.ok(parts.every((part) => part.length <= 3000 && part.isWellFormed()));
  }
});
