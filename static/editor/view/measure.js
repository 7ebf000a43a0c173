/** @import { Measure } from "../layout/types.js" */

/** Also in editor-sheet.css. */
const FONTS = { text: "15px", label: "600 11px", caption: "11px" };
const MOST_KEPT = 50_000;

/** Text widths from a canvas, which needs no page layout. @param {string} family @returns {Measure} */
export function measurer(family) {
  const fonts = new Map(
    Object.entries(FONTS).map(([name, font]) => {
      const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
        new OffscreenCanvas(1, 1).getContext("2d")
      );
      context.font = `${font} ${family}`;
      context.textRendering = "geometricPrecision";
      return [name, { context, widths: new Map() }];
    }),
  );
  return (text, font) => {
    const { context, widths } = /** @type {NonNullable<ReturnType<typeof fonts.get>>} */ (
      fonts.get(font)
    );
    if (widths.size > MOST_KEPT) widths.clear();
    // Most captions with an arrow are never drawn, and finding a font that has one is slow.
    if (!widths.has(text)) {
      const plain = font === "caption" ? text.replace(/[←→↔]/, "—") : text;
      widths.set(text, context.measureText(plain).width);
    }
    return widths.get(text);
  };
}
