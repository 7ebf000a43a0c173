// Ticking rows, one by one or all at once.

for (const form of document.querySelectorAll(".choosing")) {
  const boxes = [...form.querySelectorAll("input")].filter((box) => box.closest("tbody"));
  const show = () => {
    const ticked = boxes.filter((box) => box.checked).length;
    form.querySelector("[data-ticked]")?.replaceChildren(`${ticked} ticked`);
  };
  form.addEventListener("change", ({ target }) => {
    if (target instanceof HTMLInputElement && target.matches("[data-tick-all]"))
      for (const box of boxes) box.checked = target.checked;
    show();
  });
  show();
}
