"""The models on a GPU, against the CPU's float32 results. Nothing is downloaded.

``make test-gpu`` and ``pytest tests/gpu`` fail without a GPU. Plain ``pytest`` skips these tests
unless ``TOKENLAWS_DEVICE`` names one.
"""

import os
import random
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import tiny
import torch

from tokenlaws.models import _device, attention, evaluation, generation, training
from tokenlaws.models.local import _sampling
from tokenlaws.models.local import engine as _engine
from tokenlaws.models.training.loop import Trainer

# The relative error that a few layers of rounding may reach.
TOLERANCE = {"float32": 1e-4, "float16": 0.01, "bfloat16": 0.05}
RECIPE = training.Recipe(2, 64, 4, 32, 0.0, batch_size=16, learning_rate=0.003, steps=30)
OPTIMIZERS = ("adamw", "muon")
precisions = pytest.mark.parametrize("precision", TOLERANCE)


@pytest.fixture(scope="module", autouse=True)
def gpu(request, isolated):
    named = os.environ["TOKENLAWS_DEVICE"]
    here = Path(__file__).parent.resolve()
    asked = any(Path(arg).resolve().is_relative_to(here) for arg in request.config.args)
    if named == "cpu" and not asked:
        pytest.skip("needs a GPU: run make test-gpu")
    found = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    usable = [name for name, there in found.items() if there and named in (name, "cpu")]
    if not usable:
        message = f"These tests need a GPU, and torch {torch.__version__} finds none."
        pytest.exit(message, returncode=1) if asked else pytest.fail(message)
    with on(usable[0]):
        yield usable[0]


def on(device):
    return mock.patch.dict(os.environ, TOKENLAWS_DEVICE=device)


def error(found, expected):
    found, expected = (torch.tensor(np.asarray(x), dtype=float) for x in (found, expected))
    return float((found - expected).norm() / expected.norm())


def weights(run, step=None):
    return torch.cat([p.detach().cpu().flatten() for p in run.load(step).parameters()])


@pytest.fixture(scope="module")
def docs():
    """Text with something to learn: each word has three that may follow it."""
    draws = random.Random(0)
    words = ["".join(draws.choices("etaoinshrdlu", k=draws.randint(2, 7))) for _ in range(200)]
    follows = {word: draws.sample(words, 3) for word in words}
    word = words[0]
    return [" ".join(word := draws.choice(follows[word]) for _ in range(60)) for _ in range(220)]


@pytest.fixture(scope="module")
def on_cpu(docs, tmp_path_factory):
    with on("cpu"), mock.patch.dict(os.environ, TOKENLAWS_CACHE=str(tmp_path_factory.mktemp("c"))):
        recipes = {
            name: replace(RECIPE, optimizer=name, precision="float32") for name in OPTIMIZERS
        }
        return {name: training.train(docs[:200], 50, recipe) for name, recipe in recipes.items()}


@precisions
def test_a_step_has_the_cpus_gradient(precision, gpu):
    windows = torch.randint(50, (16, 33), generator=torch.manual_seed(0))
    plain, found = training.build(50, RECIPE), {}
    logits = plain(windows[:, :-1]).logits.flatten(0, 1)
    loss = torch.nn.functional.cross_entropy(logits, windows[:, 1:].flatten())
    loss.backward()
    trainer = Trainer(training.build(50, RECIPE), replace(RECIPE, precision=precision))
    scale = trainer.scaler.get_scale()
    for name, parameter in trainer.model.named_parameters():
        assert (parameter.device.type, parameter.dtype) == (gpu, torch.float32)
        parameter.register_hook(lambda grad, name=name: found.update({name: grad.cpu() / scale}))
    assert float(trainer.step(windows, 0, 0)) == pytest.approx(loss.item(), TOLERANCE[precision])
    for name, parameter in plain.named_parameters():
        assert error(found[name], parameter.grad) < TOLERANCE[precision], name


@precisions
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_training_follows_the_cpus_losses(docs, on_cpu, optimizer, precision, cache):
    run = training.train(docs[:200], 50, replace(RECIPE, optimizer=optimizer, precision=precision))
    expected = on_cpu[optimizer].history().loss
    assert expected.iloc[-1] < expected.iloc[0] - 0.2
    assert error(run.history().loss, expected) < (1e-3 if precision == "float32" else 0.01)


@precisions
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_resumed_run_ends_where_an_unbroken_one_does(docs, optimizer, precision, cache):
    recipe = replace(RECIPE, optimizer=optimizer, precision=precision, dropout=0.1)
    halted = weights(training.train(docs[:200], 50, recipe, stop=0.4))
    resumed = weights(training.train(docs[:200], 50, recipe))
    os.environ["TOKENLAWS_CACHE"] = str(cache / "other")
    unbroken = weights(training.train(docs[:200], 50, recipe))
    # A GPU may add in any order, so the two need not be equal bit for bit.
    assert error(resumed - halted, unbroken - halted) < max(0.002, TOLERANCE[precision])


@precisions
def test_scores_equal_the_cpus(docs, on_cpu, precision, monkeypatch):
    monkeypatch.setattr(_device, "precision", lambda *_: "float32")
    with on("cpu"):
        expected = evaluation.score(on_cpu["muon"], docs[200:]).means.per_token
    monkeypatch.setattr(_device, "precision", lambda *_: precision)
    found = evaluation.score(on_cpu["muon"], docs[200:]).means.per_token
    assert error(found, expected) < TOLERANCE[precision] / 5
    assert len(evaluation.sample(on_cpu["muon"], 500)) == 500


@precisions
def test_attention_equals_the_cpus(on_cpu, precision):
    run = on_cpu["muon"]
    ids = torch.from_numpy(run.training_ids()[:128]).long().view(4, 32)
    with on("cpu"):
        expected = attention.scores(run.load(), ids).softmax(-1)
    with _device.autocast(precision):
        found = attention.scores(run.load(), ids).float().softmax(-1).cpu()
    assert error(found, expected) < TOLERANCE[precision]


def test_local_attention_equals_the_cpus(docs, on_cpu):
    with on("cpu"):
        expected = attention.measure(on_cpu["muon"], docs[200:]).moments
    found = attention.measure(on_cpu["muon"], docs[200:]).moments
    assert error(found[["mean", "variance"]], expected[["mean", "variance"]]) < 1e-3


@precisions
@pytest.mark.parametrize("kind", tiny.CONFIGS)
def test_generation_draws_from_the_cpus_distribution(kind, precision, gpu):
    seen = []

    class Watched(_engine.Engine):
        def _advance(self, rows, logits):
            assert logits.device.type == gpu
            logs = logits.float().log_softmax(-1).cpu()
            seen.extend((list(row.tokens), log) for row, log in zip(rows, logs, strict=True))
            return super()._advance(rows, logits)

    rows, reference = tiny.mixed_rows(), tiny.build(kind)
    Watched(tiny.build(kind), precision).run(rows, _sampling.Decoding(), batch_size=3)
    assert [len(row.tokens) for row in rows] == [row.budget for row in rows]
    with torch.no_grad():
        expected = [reference(torch.tensor([ids])).logits[0, -1] for ids, _ in seen[::4]]
    found = torch.stack([log for _, log in seen[::4]])
    assert error(found, torch.stack(expected).log_softmax(-1)) < TOLERANCE[precision]


@pytest.mark.parametrize("kind", ["gpt_neo", "gpt_neox", "llama"])
def test_graphs_of_many_shapes_write_the_cpus_text(kind, gpu, monkeypatch):
    monkeypatch.setattr("tokenlaws.models.local._slots._GRAPH_POSITIONS", 8)
    texts = []
    for device in ("cpu", gpu):
        rows = tiny.rows_for([[n] * (1 + n % 5) for n in range(40)], range(90, 10, -2))
        with on(device):
            _engine.Engine(tiny.build(kind), "float32").run(rows, _sampling.Decoding(0), 13)
        texts.append([row.tokens for row in rows])
    assert sum(a == b for a, b in zip(*texts, strict=True)) >= 39  # a near tie may go either way


@pytest.mark.parametrize("settings", [(0, 0, 1), (1, 0, 1), (0.8, 50, 1), (1, 0, 0.95)])
def test_the_sampler_picks_the_cpus_tokens(settings, gpu):
    logits = 4 * torch.randn(200, 50_257, generator=torch.manual_seed(0))
    uniforms, decoding = torch.rand(200), _sampling.Decoding(*settings)
    found = _sampling.choose(logits.to(gpu), decoding, uniforms.to(gpu)).cpu()
    # A draw within rounding of the edge between two tokens may fall on either side.
    assert (found == _sampling.choose(logits, decoding, uniforms)).sum() >= 194


@precisions
def test_emulate_and_loss_equal_the_cpus(docs, precision, tmp_path, cache):
    model = tiny.save(tmp_path, docs[:50], "llama")

    def both(precision):
        how = {"max_tokens": 24, "precision": precision}
        text = generation.emulate(docs[:20], model, generation.Decoding(0), **how)
        return np.array(list(text)), generation.loss(docs[:20], model, **how).per_token

    with on("cpu"), mock.patch.dict(os.environ, TOKENLAWS_CACHE=str(cache / "cpu")):
        expected = both("float32")
    texts, loss = both(precision)
    assert (texts == expected[0]).sum() >= (20 if precision == "float32" else 8)
    assert loss == pytest.approx(expected[1], TOLERANCE[precision] / 5)


def test_the_devices_memory_is_known_and_its_refusal_understood(gpu):
    free = _device.free_memory()
    assert free > 2**27
    with pytest.raises(RuntimeError) as refusal:
        torch.empty(2**42, dtype=torch.uint8, device=gpu)
    assert _device.out_of_memory(refusal.value)
