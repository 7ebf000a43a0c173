// A button that copies the field before it.

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const field = /** @type {HTMLInputElement} */ (button.previousElementSibling);
    field.select();
    // Over plain HTTP there is no clipboard, and the selected link has to do.
    await navigator.clipboard?.writeText(field.value);
    button.textContent = navigator.clipboard ? "Copied" : "Now press Ctrl+C";
  });
}
