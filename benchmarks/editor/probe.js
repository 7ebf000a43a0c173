// Runs in every product's page, before its own scripts, and finds the frame that showed a result.
//
// Each change to the labels adds a one-pixel marker in the same task, so both are painted in the
// same frame. The Element Timing API then says when that frame was presented. Nothing is polled,
// and nothing is laid out or reported until the page has come to rest.

/** @param {{ text: string, label: string, place: string }} controls as in controls.py */
globalThis.installProbe = ({ text, label, place }) => {
  const REST_MS = 600;
  // More than fit on a screen. The cap keeps the probe cheap where a product draws them all.
  const MOST_LABELS = 300;
  const host = document.createElement("div");
  host.style = "position:fixed;top:0;left:0;width:1px;height:1px;contain:strict;font:8px/1px serif;pointer-events:none";
  let root, watch, timer;
  let markers = 0;
  let lastInput = 0;

  const labels = () => Array.prototype.slice.call(root?.querySelectorAll(label) ?? [], 0, MOST_LABELS);
  /** @param {Element} element */
  const keyOf = (element) => `${element.getAttribute(place)} ${element.textContent}`;

  /** @param {DOMRect} box */
  function inView({ top, bottom, width }) {
    return width > 0 && top >= 0 && bottom <= innerHeight;
  }

  function record() {
    root = document.querySelector(text);
    const keys = root?.textContent.includes(watch.opening) ? labels().map(keyOf) : [];
    if (String(keys) === String(watch.states.at(-1)?.keys ?? [])) return;
    const id = String(markers++);
    const marker = Object.assign(document.createElement("div"), { textContent: "x", style: "position:absolute" });
    marker.setAttribute("elementtiming", id);
    host.append(marker);
    if (!host.isConnected) document.documentElement.append(host);
    watch.states.push({ id, keys });
    waitForRest();
  }

  function waitForRest() {
    clearTimeout(timer);
    timer = setTimeout(report, REST_MS);
  }

  function report() {
    if (!watch) return;
    const shown = labels().filter((element) => inView(element.getBoundingClientRect())).map(keyOf);
    const fresh = shown.filter((key) => !watch.before.includes(key));
    // Of several states in one frame, only the last was seen.
    const frames = new Map(watch.states.map((state) => [state.presented, state]));
    const frame = [...frames.values()].find(({ keys, presented }) => presented && shown.every((key) => keys.includes(key)));
    if (!frame || !fresh.length) return;
    const start = watch.fromInput ? lastInput : 0;
    watch = null;
    host.replaceChildren();
    console.debug(`drawn ${frame.presented - start}`);
  }

  new MutationObserver((changes) => {
    if (watch && (!root?.isConnected || changes.some(({ target }) => root.contains(target)))) record();
  }).observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: [place] });

  new PerformanceObserver((list) => {
    for (const { identifier, renderTime } of list.getEntries()) {
      const state = watch?.states.find(({ id }) => id === identifier);
      if (state) state.presented = renderTime;
    }
    if (watch) waitForRest();
  }).observe({ entryTypes: ["element", "resource"] });

  for (const type of ["keydown", "mouseup"]) addEventListener(type, (event) => (lastInput = event.timeStamp), true);

  globalThis.probe = {
    /**
     * Report once a text that opens with these words is at rest with a label that is new.
     * @param {string} opening @param {boolean} fromInput or else from the start of navigation
     */
    expect(opening, fromInput) {
      root = document.querySelector(text);
      const before = root?.textContent.includes(opening) ? labels().map(keyOf) : [];
      watch = { opening, fromInput, before, states: [] };
    },

    /** Where a word of the text is on screen. @param {string} word */
    locate(word) {
      const nodes = document.createTreeWalker(document.querySelector(text), NodeFilter.SHOW_TEXT);
      for (let node = nodes.nextNode(); node; node = nodes.nextNode()) {
        const at = node.data.indexOf(word);
        if (at < 0) continue;
        const range = new Range();
        range.setStart(node, at);
        range.setEnd(node, at + word.length);
        const box = range.getBoundingClientRect();
        if (inView(box)) return box.toJSON();
      }
      throw new Error(`"${word}" is not on screen`);
    },

    /** The times of the frames that the page drew while it scrolled, and how far it went. */
    async watchScrolling() {
      const times = [];
      let scrolling = true;
      const scrolled = await new Promise((resolve) => addEventListener("scroll", resolve, { capture: true, once: true }));
      addEventListener("scrollend", () => (scrolling = false), { capture: true, once: true });
      while (scrolling) times.push(await new Promise(requestAnimationFrame));
      const distance = scrolled.target.scrollTop;
      console.debug(`scrolled ${JSON.stringify({ times, distance })}`);
    },
  };
};
