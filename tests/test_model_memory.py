"""A call that loads a model lets go of it, without waiting for Python to look for cycles."""

import gc
import weakref

import pytest
import tiny

from tokenlaws.models import _pretrained
from tokenlaws.models.generation import emulate, loss


@pytest.fixture
def loaded(monkeypatch):
    """Weak references to each model that is loaded, and to all its layers."""
    layers, real = [], _pretrained.load

    def load(*args):
        model, tokenizer = real(*args)
        layers.extend(map(weakref.ref, model.modules()))
        return model, tokenizer

    monkeypatch.setattr(_pretrained, "load", load)
    gc.disable()
    yield layers
    gc.enable()


@pytest.mark.parametrize("kind", ["gpt_neo", "llama"])
@pytest.mark.parametrize("call", [emulate, loss])
def test_a_model_is_freed_when_the_call_returns(call, kind, loaded, speeches, tmp_path):
    model = tiny.save(tmp_path, speeches[:50], kind)
    call(speeches[:3], model, max_tokens=16, precision="float16")
    assert loaded
    assert [type(layer()).__name__ for layer in loaded if layer() is not None] == []
