"""The reports in real Chromium, on a phone and on a laptop."""

import numpy as np
import pytest
from phones import chromium

from inkcalc import Dataset
from inkcalc.data.dataset import Sample, Skipped
from inkcalc.symbols import builtin
from inkcalc.train import headline
from inkcalc.train.evaluate import comparison
from inkcalc.train.evaluate.exam import Examined
from inkcalc.train.reports import pages
from inkcalc.train.scoring import Scored

CLIPPED = """[document.documentElement, ...document.querySelectorAll('.scroll:not(:has(.matrix))')]
    .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.innerText.slice(0, 40))"""


def examined(seed):
    """Made-up answers on 101 classes, under long names."""
    rng, classes, truth = np.random.default_rng(seed), list(builtin().symbols)[:101], np.arange(505) % 101
    samples = [Sample(f"{'folder/' * 9}{at}.png", classes[at], "set", f"w{at % 40:032}") for at in truth]
    data = Dataset(np.zeros((505, 28, 28), np.uint8), samples, [Skipped("x" * 90, "not a readable picture")])
    answers = np.where(rng.random(505) < 0.8, truth, rng.integers(101, size=505))
    scored = Scored(data, classes, truth, answers, rng.random(505), answers, {})
    summary = headline.of(scored) | scored.summary() | {"among_all_classes": headline.of(scored), "learned_from": False}
    return Examined(summary, scored)


@pytest.fixture(scope="module")
def page():
    with chromium() as browser:
        yield browser.new_page()


@pytest.mark.parametrize("width", [360, 1280])
def test_nothing_is_clipped_and_long_tables_unfold(page, width):
    page.set_viewport_size({"width": width, "height": 640})
    results = {f"/home/someone/models/a-long-name-{seed}": examined(seed) for seed in range(3)}
    one = next(iter(results.values()))
    evaluation = pages.evaluation("set", one.scored, one.summary, builtin())
    for report in (pages.comparison("set", comparison.of(results), builtin()), evaluation):
        page.set_content(report)
        classes = page.locator("section", has=page.get_by_text("Show all 101"))
        assert classes.locator("tr:visible").count() == 1 + 24
        classes.get_by_text("Show all 101").click()
        assert classes.locator("tr:visible").count() == 1 + 101
        assert page.evaluate(CLIPPED) == []
    matrix = page.locator(".scroll:has(.matrix)")
    matrix.evaluate("(box) => box.scrollTo(900, 900)")
    frame, row, column = (part.bounding_box() for part in (matrix, *map(matrix.locator("th").nth, (150, 40))))
    assert (row["x"], column["y"]) == pytest.approx((frame["x"], frame["y"]), abs=1)
