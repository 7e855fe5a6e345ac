"""A model's view of one passage, against the model's own outputs."""

import numpy as np
import pytest
import torch

from tokenlaws import InputError
from tokenlaws.models import passage, training

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def run():
    recipe = training.Recipe(2, 16, 2, 8, dropout=0, learning_rate=0.02, steps=60)
    return training.train(["abc" * 100], 0, recipe)


def test_a_model_of_a_cycle_knows_the_next_letter_only_once_trained(run):
    for text, following in (("ab", "c"), ("abc", "a"), ("abc" * 9 + "a", "b")):
        shares = passage.next_token(run, text)
        assert shares.index[0] == following and shares.iloc[0] > 0.9
        assert shares.sum() == pytest.approx(1)
    assert passage.next_token(run, "ab", step=0).max() < 0.5


def test_the_weights_are_those_that_transformers_reports(run):
    text, model = "ccabcabcab", run.load()
    model.set_attn_implementation("eager")
    ids = torch.tensor([run.tokenizer.encode(text[-8:]).ids], device=model.device)
    with torch.no_grad():
        truth = torch.cat(model(ids, output_attentions=True).attentions).cpu().numpy()
    for options, expected in (
        ({}, truth.mean(axis=(0, 1))),
        ({"layer": 2}, truth[1].mean(axis=0)),
        ({"head": 2}, truth[:, 1].mean(axis=0)),
        ({"layer": 1, "head": 2}, truth[0, 1]),
    ):
        found = passage.weights(run, text, **options)
        np.testing.assert_allclose(found, expected, atol=1e-5)
        assert "".join(found.index) == "".join(found.columns) == text[-8:]


@pytest.mark.parametrize(("text", "layer"), [("", None), (["abc"], None), ("abc", 0), ("abc", 3)])
def test_bad_input(run, text, layer):
    with pytest.raises(InputError, match="layer must" if layer is not None else "text must"):
        passage.weights(run, text, layer=layer)
