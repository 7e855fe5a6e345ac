"""Colours and labels."""

import pandas as pd
import pytest

from tokenlaws import figures
from tokenlaws.figures import _style


def test_only_depths_are_coloured_and_labelled_as_depths():
    rows = pd.DataFrame({"x": 1, "y": 1, "seed": [0, 1], "depth": [100, 1000]})
    seeds, depths = (figures.lines(rows, "x", "y", by).lines for by in ("seed", "depth"))
    assert [(line.get_label(), line.get_color()) for line in seeds] == list(
        zip("01", _style.PALETTE, strict=False)
    )
    assert [line.get_label() for line in depths] == ["100 merges", "1,000 merges"]


def test_shuffled_text_keeps_its_colour_and_no_two_lines_share_one():
    first, second = (figures.colours(n) for n in (["a", "shuffled control"], ["shuffled words"]))
    assert first["shuffled control"] == second["shuffled words"]
    assert len(set(figures.colours(["imdb", "across spaces", "other"]).values())) == 3


@pytest.mark.filterwarnings("error")  # matplotlib warns of each empty box
def test_a_label_in_any_script_is_drawn_without_boxes():
    figures.style()
    rows = pd.DataFrame({"x": 1, "y": 1, "corpus": ["红楼梦", "ภาษา", "\U0010fffd $a^$"]})
    figures.lines(rows, "x", "y", "corpus").figure.canvas.draw()
