// Sends each file's path within the chosen folder, which the upload itself does not keep.
const form = /** @type {HTMLFormElement} */ (document.getElementById("upload"));

form.addEventListener("formdata", ({ formData }) => {
  const inputs = /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[type=file]"));
  const files = [...inputs].flatMap((input) => [...(input.files ?? [])]);
  const paths = files.map((file) => file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name);
  formData.set("paths", JSON.stringify(paths));
});

export {};
