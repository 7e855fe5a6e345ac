"""The tests of the law of vocabulary, on made-up models that obey it and that do not."""

import numpy as np
import pandas as pd
import pytest

from tokenlaws.tokenisers import size_law
from tokenlaws_book import records
from tokenlaws_book.chapters.vocabulary_size import model_size, vocabulary_size

SIZES = np.array([50, 100, 200, 400, 800, 1600, 3200])


def models(best):
    """Three widths and two seeds, whose losses are parabolas round ``best(width)``."""
    rows = pd.DataFrame(
        {"width": width, "seed": seed, "size": size}
        | {"loss": 1 + 0.05 * np.log(size / best(width)) ** 2 + 1e-4 * seed}
        for width in (32, 48, 72)
        for seed in (0, 1)
        for size in SIZES
    )
    shared = {"layers": 2, "corpus": "made up", "rule": "within words", "text": 1, "unigram": 3}
    return rows.assign(**shared, bytes_per_token=1, exponent=1, r_squared=1, excess_margin=1e-4)


def law(width):
    return size_law.published(model_size.blocks(2, width), width)


@pytest.mark.parametrize(
    ("best", "verdicts"),
    [
        (law, ["holds", "holds", "holds"]),
        (lambda width: 3 * law(width), ["holds", "holds", "fails"]),
        (lambda _: 300, ["undecided", "fails", "holds"]),
        (lambda width: 15_000 / width, ["fails", "fails", "holds"]),
        (lambda _: 1e5, ["undecided"] * 3),  # beyond the sizes tried
    ],
)
def test_each_verdict_can_go_either_way(best, verdicts):
    assert model_size.verdicts(model_size.optima(models(best))).verdict.tolist() == 2 * verdicts


def test_the_bottom_of_a_parabola_is_exact():
    scores = np.log(SIZES / np.array([[333], [10]])) ** 2
    assert model_size.bottom(SIZES, scores) == pytest.approx([333, 50])


def test_the_advice_rests_on_the_recorded_optima():
    run = records.load("10_vocabulary_size")
    found = model_size.optima(model_size.with_unigram(run["widths"], run["losses"]))
    widest = found.query("score == 'loss'").iloc[-1]
    large = vocabulary_size.curves(run["losses"].query("arm.str.startswith('within words')"))
    large = large.sort_values("size")
    best = model_size.bottom(large["size"], large.loss.to_numpy()[None])[0]
    assert {
        widest.blocks: (widest.width, round(widest.best, -2)),
        model_size.blocks(4, 256): (256, round(best, -3)),
    } == size_law.MEASURED
    assert (found.best > found.law).all() and best > size_law.published(3_145_728, 256)
