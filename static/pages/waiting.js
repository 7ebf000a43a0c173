// Showing that a form is on its way, and loading a page again once its jobs have ended.

addEventListener("submit", ({ submitter }) => submitter?.classList.add("sent"));
// The Back button brings a page back as it was left.
addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll(".sent")) button.classList.remove("sent");
});

if (document.querySelector("[data-reload-when-done]")) {
  document.addEventListener("htmx:afterSettle", () => {
    if (!document.querySelector("#live[hx-get]")) location.reload();
  });
}
