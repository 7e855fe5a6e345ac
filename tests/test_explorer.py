"""The chart's data, against the functions that read one passage."""

import pytest

from tokenlaws import InputError, entropy
from tokenlaws.models import explorer, passage, training


@pytest.fixture(scope="module")
def run():
    return training.train(["abc abd " * 50], 0, training.Recipe(2, 16, 2, 8, steps=20))


def test_each_token_has_its_entropy_and_its_heads_weights(run):
    rows = explorer.chart({"toy": run}, "abc abd abc").data["values"]
    assert len(rows) == 2 * 2 * 8  # the context holds eight tokens
    row = [row for row in rows if row["head"] == "layer 2, head 1"][4]
    expected = passage.weights(run, "abc a", layer=2, head=1).iloc[-1].tolist()
    assert row["weight"] == pytest.approx(expected, abs=0.006)
    predicted = passage.next_token(run, "abc a").to_numpy()
    assert row["entropy"] == pytest.approx(entropy.shannon(predicted), abs=0.006)
    assert [label[2:] for label in row["seen"]] == list("abc_a")


@pytest.mark.parametrize("text", ["", " ", ["abc"]])
def test_what_is_no_passage_is_refused(run, text):
    with pytest.raises(InputError):
        explorer.chart({"toy": run}, text)
