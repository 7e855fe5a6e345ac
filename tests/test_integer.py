"""Matrix products in 16-bit integers, against torch's in float64."""

import pytest
import tiny
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from tokenlaws import InputError
from tokenlaws.models import _device
from tokenlaws.models._decoding import Decoding
from tokenlaws.models.local import _integer as integer
from tokenlaws.models.local import engine as _engine

pytestmark = pytest.mark.slow


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(1, 20), st.integers(1, 300), st.integers(1, 50), st.integers(-15, 15))
def test_any_shape_and_scale_is_within_the_rounding_error(rows, features, outputs, power):
    draws = torch.manual_seed(rows * features)
    inputs = torch.randn(rows, features, generator=draws) * 10.0**power
    weight = torch.randn(outputs, features, generator=draws)
    exact = inputs.double() @ weight.double().T
    lengths = torch.outer(inputs.double().norm(dim=1), weight.double().norm(dim=1))
    # Each rounding errs by 1 / √12 of a unit, so their sum by 0.41 of lengths / LENGTH.
    error = (integer.packed(weight, None)(inputs) - exact) / lengths * integer.LENGTH
    assert error.abs().max() < 5 * 0.41


@pytest.mark.parametrize("features", [1, 2, 8192, 65_537])
def test_the_largest_sums_do_not_overflow(features):
    spike = torch.zeros(features).index_fill(0, torch.tensor(0), 3e10)
    rows = torch.stack([torch.ones(features), -torch.ones(features), spike, -spike, 0 * spike])
    bias = torch.arange(5.0)
    found = integer.packed(rows, bias)(rows[None])
    assert torch.allclose(found, (rows @ rows.T + bias)[None], rtol=0.01)


def test_a_row_does_not_depend_on_its_batch():
    inputs, weight = torch.randn(2, 40, 99, generator=torch.manual_seed(0))
    product = integer.packed(weight, None)
    assert torch.equal(product(inputs), torch.cat([product(row[None]) for row in inputs]))


@pytest.mark.parametrize("broken", [torch.nan, torch.inf])
def test_a_broken_input_is_not_hidden(broken):
    found = integer.packed(torch.ones(3, 2), None)(torch.tensor([[1, broken], [1, 1]]))
    assert not found[0].isfinite().any() and found[1].isfinite().all()


@pytest.mark.parametrize("kind", ["gpt_neo", "gpt_neox", "gpt2", "llama"])
def test_each_architecture_writes_what_it_does_in_float32(kind):
    texts = []
    for precision in ("float32", "int16"):
        rows = tiny.rows_for([[n] for n in range(1, 41)], [6] * 40)
        _engine.Engine(tiny.build(kind), precision).run(rows, Decoding(0), batch_size=7)
        texts.append([row.tokens for row in rows])
    assert sum(a == b for a, b in zip(*texts, strict=True)) >= 36  # a near tie may go either way


def test_it_is_refused_where_it_cannot_run(monkeypatch):
    with pytest.raises(InputError, match="cannot run gptj"):
        _engine.Engine(tiny.build("gptj"), "int16")
    with pytest.raises(InputError, match="Unknown precision"):
        _device.precision("int16")  # as training asks
    monkeypatch.setattr(_device, "device", lambda: torch.device("cuda"))
    with pytest.raises(InputError, match="for CPUs"):
        _engine.Engine(tiny.build("gpt2"), "int16")
