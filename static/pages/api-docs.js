// Starts Swagger UI on the API's schema. It is a file because no page may hold an inline script.
const docs = /** @type {HTMLElement} */ (document.getElementById("docs"));

// Swagger UI takes its theme from a class.
const root = document.documentElement;
const dark = matchMedia("(prefers-color-scheme: dark)");
function followTheme() {
  root.classList.toggle("dark-mode", root.dataset.theme ? root.dataset.theme === "dark" : dark.matches);
}
followTheme();
dark.addEventListener("change", followTheme);
new MutationObserver(followTheme).observe(root, { attributeFilter: ["data-theme"] });

Reflect.get(window, "SwaggerUIBundle")({
  url: "/api/v1/openapi/",
  domNode: docs,
  deepLinking: true,
  defaultModelRendering: "model",
  defaultModelsExpandDepth: -1,
  // By default the schema's address is sent to an outside validator.
  validatorUrl: null,
  /** @param {{headers: Record<string, string>}} request */
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = docs.dataset.csrfToken ?? "";
    return request;
  },
});
