// Starts Swagger UI on the API's schema. It is a file because no page may hold an inline script.
const docs = /** @type {HTMLElement} */ (document.getElementById("docs"));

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
