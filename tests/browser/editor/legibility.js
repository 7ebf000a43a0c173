// Scrolls through the open document, and gives what cannot be read or clicked and what was seen.
async () => {
  const sheet = document.getElementById("sheet");
  const [faults, spans, links] = [new Set(), new Set(), new Set()];
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.5;

  for (let top = -1; top !== sheet.scrollTop; ) {
    top = sheet.scrollTop;
    const view = sheet.getBoundingClientRect();
    const right = view.left + sheet.clientWidth;
    const lines = [...sheet.querySelectorAll(".line")].map((line) => {
      const range = new Range();
      range.selectNodeContents(line);
      return range.getBoundingClientRect();
    });
    if (lines.some((line) => line.right > right)) faults.add("text is cut off");
    const tags = [...sheet.querySelectorAll(".label, .caption")];
    const boxes = tags.map((tag) => tag.getBoundingClientRect());
    tags.forEach((tag, index) => {
      const box = boxes[index];
      const fault = (what) => faults.add(`${tag.textContent} (${tag.dataset.id}) ${what}`);
      if (tag.dataset.span) spans.add(tag.dataset.span);
      if (tag.matches(".caption")) links.add(tag.dataset.id);
      if (lines.some((line) => overlap(line, box))) fault("covers text");
      if (boxes.slice(0, index).some((other) => overlap(other, box))) fault("covers a label");
      if (box.left < view.left || box.right > right) fault("is off the sheet");
      if (tag.scrollWidth > tag.clientWidth) fault("is cut off");
      if (box.top < view.top || box.bottom > view.bottom) return;
      const hit = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
      if (hit !== tag) fault("cannot be clicked");
    });
    sheet.scrollTop += sheet.clientHeight - 20;
    if (top !== sheet.scrollTop) await new Promise((done) => requestAnimationFrame(done));
  }
  return { faults: [...faults], spans: [...spans], links: [...links] };
};
