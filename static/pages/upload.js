// The import page: takes chosen or dropped files with their paths, and uploads them with progress.
/** @typedef {[path: string, file: File]} Named */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const form = /** @type {HTMLFormElement} */ (byId("upload"));
const bar = /** @type {HTMLProgressElement} */ (byId("upload-progress"));
const [mostBytes, mostFiles] = [Number(form.dataset.mostBytes), Number(form.dataset.mostFiles)];

/** @param {string} message */
function refuse(message) {
  Object.assign(byId("upload-error"), { textContent: message, hidden: !message });
  bar.hidden = Boolean(message);
  form.reset();
}

/** @param {Named[]} found */
function upload(found) {
  const files = found.filter(([path]) => !/(^|\/)\./.test(path));
  if (!files.length) return refuse("There are no files in that.");
  if (files.length > mostFiles)
    return refuse(`That is over ${mostFiles.toLocaleString("en")} files. Zip the folder first.`);
  if (files.reduce((sum, [, file]) => sum + file.size, 0) > mostBytes)
    return refuse(`That is over ${mostBytes / 2 ** 20} MB. Zip it, or import it in parts.`);
  // As with the command, names are paths within a folder. Of several, each keeps its own name.
  const tops = new Set(files.map(([path]) => path.replace(/\/.*/s, "/")));
  const shared = tops.size === 1 && [...tops][0].endsWith("/") ? [...tops][0].length : 0;
  const data = new FormData(form);
  data.delete("files");
  for (const [, file] of files) data.append("files", file);
  data.set("paths", JSON.stringify(files.map(([path]) => path.slice(shared))));

  // fetch cannot report the progress of an upload.
  const request = new XMLHttpRequest();
  request.upload.addEventListener("progress", ({ loaded, total }) => (bar.value = loaded / total));
  request.addEventListener("error", () => refuse("The upload failed. Try it again."));
  request.addEventListener("load", () => {
    if (request.status === 200) location.assign(request.responseURL);
    else if (request.status === 403) refuse("The upload was refused. Reload this page first.");
    else refuse(`The server refused the upload (${request.status}). It may be too large.`);
  });
  request.open("POST", form.action);
  request.send(data);
  refuse("");
}

/** @param {FileSystemEntry} entry @param {Named[]} found */
async function gather(entry, found) {
  if (entry.name.startsWith(".") || found.length > mostFiles) return;
  if (entry.isFile) {
    const { file } = /** @type {FileSystemFileEntry} */ (entry);
    found.push([entry.fullPath.slice(1), await new Promise(file.bind(entry))]);
    return;
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  // A reader gives a folder's entries a hundred at a time.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return;
    await Promise.all(some.map((child) => gather(child, found)));
  }
}

for (const id of ["files", "folder"]) {
  const input = /** @type {HTMLInputElement} */ (byId(id));
  input.addEventListener("change", () =>
    upload([...(input.files ?? [])].map((file) => [file.webkitRelativePath || file.name, file])),
  );
}

// The whole page takes a drop, since a miss would have the browser open the file instead.
addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  byId("drop").classList.add("over");
});
addEventListener("dragleave", () => byId("drop").classList.remove("over"));
addEventListener("drop", async (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  byId("drop").classList.remove("over");
  const entries = [...event.dataTransfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  /** @type {Named[]} */
  const found = entries.length ? [] : [...event.dataTransfer.files].map((f) => [f.name, f]);
  try {
    await Promise.all(entries.map((entry) => gather(entry, found)));
  } catch {
    return refuse("Some of that could not be read. Zip it, and drop the zip.");
  }
  upload(found);
});

export {};
