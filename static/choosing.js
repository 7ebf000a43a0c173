// Ticking rows, copying a link, and showing what a job has done.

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

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const field = /** @type {HTMLInputElement} */ (button.previousElementSibling);
    field.select();
    // Over plain HTTP there is no clipboard, and the selected link has to do.
    await navigator.clipboard?.writeText(field.value);
    button.textContent = navigator.clipboard ? "Copied" : "Now press Ctrl+C";
  });
}

if (document.querySelector("[data-reload-when-done]")) {
  document.addEventListener("htmx:afterSettle", () => {
    if (!document.querySelector("#live[hx-get]")) location.reload();
  });
}
