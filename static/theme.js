// A classic script, so that the chosen theme is set before the first paint.
{
  const root = document.documentElement;
  const chosen = localStorage.getItem("glossator-theme");
  if (chosen) root.dataset.theme = chosen;

  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.closest("[data-theme-toggle]"))) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    localStorage.setItem("glossator-theme", root.dataset.theme);
  });
}
