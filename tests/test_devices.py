"""Devices and dtypes of the GPU's path, checked without one on torch's ``meta`` device."""

import contextlib
import importlib
from dataclasses import replace

import pytest
import tiny
import torch
from torch.overrides import TorchFunctionMode

from tokenlaws.models import _device, attention, training
from tokenlaws.models._decoding import Decoding
from tokenlaws.models.local.engine import Engine
from tokenlaws.models.training.loop import Trainer

RECIPE = training.Recipe(layers=1, width=32, context=16)
PRODUCTS = ("linear", "addmm", "matmul", "baddbmm", "scaled_dot_product_attention")


class AsOnAGpu(TorchFunctionMode):
    """Refuses what a GPU refuses and ``meta`` lets pass. Values that are read back are ones."""

    def __init__(self):
        super().__init__()
        self.products = set()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        tensors = [x for x in (*args, *kwargs.values()) if isinstance(x, torch.Tensor) and x.ndim]
        moves = name in ("to", "copy_", "__set__", "_has_compatible_shallow_copy_type")
        if not moves and len({x.device for x in tensors}) > 1:
            raise RuntimeError(f"{name} mixes devices")
        if name in PRODUCTS:
            (kind,) = {(x.device.type, x.dtype) for x in tensors if x.is_floating_point()}
            self.products.add(kind)
        if name in ("item", "tolist", "cpu", "__bool__", "__float__") and args[0].is_meta:
            return function(torch.ones_like(args[0], device="cpu"))
        return function(*args, **kwargs)


@pytest.fixture(autouse=True)
def meta(monkeypatch):
    monkeypatch.setattr(_device, "device", lambda: torch.device("meta"))
    monkeypatch.setattr(_device, "free_memory", lambda: 2**30)


def test_the_check_refuses_mixed_devices_and_dtypes():
    there = torch.ones(2, 2, device="meta")
    with AsOnAGpu():
        with pytest.raises(RuntimeError, match="mixes devices"):
            there @ torch.ones(2, 2)
        with pytest.raises(ValueError, match="too many values"):
            there @ there.half()


@pytest.mark.parametrize("precision", _device.PRECISIONS)
@pytest.mark.parametrize("kind", ["gpt_neo", "gpt_neox", "llama"])
def test_generation(kind, precision):
    engine, rows = Engine(tiny.build(kind), precision), tiny.rows_for([[1], [2, 3]], [2, 3])
    with AsOnAGpu() as mode:
        engine.run(rows, Decoding(0.8, 50, 0.9), batch_size=2)
    assert [len(row.tokens) for row in rows] == [2, 3]
    kinds = {("meta", _device.PRECISIONS[precision]), ("meta", torch.float32)}
    assert ("meta", _device.PRECISIONS[precision]) in mode.products <= kinds


@pytest.mark.parametrize("optimizer", ["adamw", "muon"])
def test_training(optimizer, monkeypatch):
    # torch has neither autocast nor a fused AdamW for this device.
    monkeypatch.setattr(_device, "autocast", lambda _: contextlib.nullcontext())
    real = torch.optim.AdamW
    monkeypatch.setattr(torch.optim, "AdamW", lambda *given, **_: real(*given))
    trainer = Trainer(training.build(50, RECIPE), replace(RECIPE, optimizer=optimizer))
    with AsOnAGpu() as mode:
        trainer.step(torch.zeros((2, 17), dtype=torch.long), 0.01, 0)
    assert mode.products == {("meta", torch.float32)}
    states = [state for part in trainer.optimizers for state in part.state.values()]
    assert len(states) == len(list(trainer.model.parameters()))
    assert {x.device.type for state in states for x in state.values() if x.ndim} == {"meta"}


@pytest.mark.parametrize("dtype", _device.PRECISIONS.values())
def test_attention(dtype):
    model = training.build(50, RECIPE).to("meta", dtype).eval()
    with AsOnAGpu() as mode:
        raw = attention.scores(model, torch.zeros((2, 16), dtype=torch.long))
    assert raw.shape == (2, 1, 4, 16, 16) and mode.products == {("meta", dtype)}


def test_every_colab_profile_can_be_projected(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "benchmarks")
    script = importlib.import_module("colab_profiles")
    monkeypatch.setattr(script, "step_seconds", lambda *_: 1)
    monkeypatch.setattr(
        script, "document_seconds", lambda shape, *_: shape in script.SHAPES or 1 / 0
    )
    assert all(script.training_seconds(script.colab(chapter)) > 0 for chapter in ("04", "05"))
    for profile in map(script.colab, ("06", "07", "11")):
        assert script.generation_seconds(profile) >= profile["limit"]
    arms = {"main": {}, "control": {"shuffled": True, "steps": 10}}
    profile = script.colab("04") | {"steps": 100, "depths": [1, 2], "arms": arms}
    assert script.training_seconds(profile) == pytest.approx(220)
