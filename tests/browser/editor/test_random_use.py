import os
import random

import pytest
from playwright.sync_api import expect

KEYS = (
    *("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Shift+ArrowLeft", "Shift+ArrowRight"),
    *("Alt+Shift+ArrowLeft", "Enter", "Enter", "Delete", "Escape", "Shift+Delete"),
    *("Control+z", "Control+y", *"[].,<>mpdaket"),
    *(f"Shift+{letter}" for letter in "ACFLLOPRST"),
)
TARGETS = """() => [...document.querySelectorAll(".label, .caption, .grip, .verdict span")]
  .map((element) => element.getBoundingClientRect())
  .map(({ x, y, width, height }) => [x + width / 2, y + height / 2])"""
DRAWN = "(labels) => labels.map((label) => label.className.includes('suggested') + label.title)"


@pytest.mark.parametrize("seed", range(int(os.environ.get("GLOSSATOR_RANDOM_RUNS", "2"))))
def test_after_random_keys_and_drags_what_is_drawn_is_what_is_saved(suggested, seed):
    rng, page = random.Random(seed), suggested.page
    for _ in range(150):
        if rng.random() < 0.8:
            suggested.press(rng.choice(KEYS))
            continue
        anywhere = [(rng.uniform(40, 800), rng.uniform(95, 260)) for _ in range(4)]
        suggested.drag(*rng.choices([*page.evaluate(TARGETS), *anywhere], k=2))
    tags = page.locator(".label, .caption")
    assert suggested.state()["revision"] > 0
    drawn = sorted(tags.evaluate_all(DRAWN))
    page.reload()
    expect(suggested.drawn().save_state).to_have_text("Saved")
    assert sorted(tags.evaluate_all(DRAWN)) == drawn
