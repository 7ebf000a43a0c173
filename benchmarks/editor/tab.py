"""A browser tab on one product, in which each action returns how long it took to be drawn."""

import json
import random
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.editor.controls import CONTROLS, Controls
from benchmarks.products.product import HOST, Product, Stored
from mlcore.errors import UserError

FRAME_MS = 1000 / 60
SCROLL_PIXELS = 9000
_SCROLL_SPEED = 3000
_PROBE = Path(__file__).with_name("probe.js")


@contextmanager
def tab_on(product: Product) -> Iterator["Tab"]:
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not chromium:
        raise UserError("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        # A private window has no disk cache, and routing requests would turn the cache off.
        context = playwright.chromium.launch_persistent_context(
            product.folder / "browser",
            executable_path=chromium,
            viewport={"width": 1440, "height": 900},
            args=[f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}", "--no-proxy-server"],
        )
        context.set_default_timeout(90_000)
        cookies = product.http.cookies.get_dict().items()
        context.add_cookies([{"name": k, "value": v or "", "url": product.url} for k, v in cookies])
        yield Tab(context.pages[0], CONTROLS[product.name])
        context.close()


class Tab:
    def __init__(self, page: Page, controls: Controls) -> None:
        self.page = page
        self.controls = controls
        self.devtools = page.context.new_cdp_session(page)
        self.devtools.send("Page.enable")
        page.on("dialog", lambda dialog: dialog.accept())

    def first_load_bytes(self, stored: Stored) -> int:
        """The scripts that opening a document transfers, as sent, with their headers."""
        network = self.page.context.new_cdp_session(self.page)
        kinds: dict[str, str] = {}
        sizes: dict[str, int] = {}
        network.on("Network.responseReceived", lambda e: kinds.update({e["requestId"]: e["type"]}))
        network.on(
            "Network.loadingFinished",
            lambda e: sizes.update({e["requestId"]: e["encodedDataLength"]}),
        )
        network.send("Network.enable")
        network.send("Network.clearBrowserCache")
        self.open(stored)
        network.detach()
        return sum(size for request, size in sizes.items() if kinds.get(request) == "Script")

    def open(self, stored: Stored) -> float:
        # Leaving the last document is no part of opening this one.
        self.page.goto("about:blank")
        source = (
            f"{_PROBE.read_text()}; installProbe({json.dumps(asdict(self.controls))});"
            f"probe.expect({json.dumps(_opening(stored))}, false);"
        )
        script = self.devtools.send("Page.addScriptToEvaluateOnNewDocument", {"source": source})
        took = self._time(lambda: self.page.goto(stored.url, wait_until="commit"))
        self.devtools.send("Page.removeScriptToEvaluateOnNewDocument", script)
        return took

    def step_through(self, documents: Sequence[Stored]) -> list[float]:
        """Open the first document of a project, and go on to each of the others in turn."""
        self.open(documents[0])
        times = []
        for stored in documents[1:]:
            self._expect(stored)
            if self.controls.next_key:
                times.append(self._time(lambda: self._press([self.controls.next_key])))
            else:
                row = self.page.locator(self.controls.list_row)
                row.get_by_text(_opening(stored)).hover(position={"x": 20, "y": 10})
                times.append(self._time(self._click))
        return times

    def label(self, stored: Stored, words: Sequence[str]) -> list[float]:
        """With the type chosen, drag over each word. Letting go of the button makes the span."""
        mouse = self.page.mouse
        times: list[float] = []
        for word in words:
            if not times or not self.controls.type_stays:
                self._press(self.controls.type_keys)
            box = self.page.evaluate("(word) => probe.locate(word)", word)
            middle = box["top"] + box["height"] / 2
            mouse.move(box["left"] + 1, middle)
            mouse.down()
            mouse.move(box["right"] - 1, middle, steps=4)
            self._expect(stored)
            times.append(self._time(mouse.up))
        return times

    def scroll(self) -> list[float]:
        """Scroll down with the wheel, and give the times of the frames drawn meanwhile."""
        self.page.evaluate("void probe.watchScrolling()")
        gesture = {"x": 500, "y": 450, "yDistance": -SCROLL_PIXELS, "speed": _SCROLL_SPEED}
        seen = self._report(
            "scrolled",
            lambda: self.devtools.send(
                "Input.synthesizeScrollGesture", {**gesture, "gestureSourceType": "mouse"}
            ),
        )
        if seen["distance"] < SCROLL_PIXELS * 0.8:
            raise UserError(f"The page scrolled {seen['distance']} pixels of {SCROLL_PIXELS}.")
        return list(seen["times"])

    def _click(self) -> None:
        self.page.mouse.down()
        self.page.mouse.up()

    def _press(self, keys: Sequence[str]) -> None:
        for key in keys:
            self.page.keyboard.press(key)

    def _expect(self, stored: Stored) -> None:
        self.page.evaluate("(opening) => probe.expect(opening, true)", _opening(stored))

    def _time(self, act: Callable[[], object]) -> float:
        # Let the page finish with earlier input, and let this one fall anywhere in a frame.
        time.sleep(0.4 + random.uniform(0, FRAME_MS / 1000))
        return float(self._report("drawn", act))

    def _report(self, kind: str, act: Callable[[], object]) -> Any:
        with self.page.expect_console_message(lambda m: m.text.startswith(f"{kind} ")) as message:
            act()
        return json.loads(message.value.text.removeprefix(kind))


def _opening(stored: Stored) -> str:
    return stored.document.text[:24]
