"""How long the colab profiles' training and generation take on this machine. No download.

Models of the real shapes start from random weights, which take as long as real ones. Training is
timed over a few steps at each depth, and generation over one shard, and both are scaled to the
profile. Loading corpora, BPE, evaluation and figures are not counted.
"""

import functools
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
import yaml

from tokenlaws import bpe, corpora
from tokenlaws.models import _device, _pretrained, training
from tokenlaws.models._decoding import Decoding
from tokenlaws.models.local.engine import Engine, Row
from tokenlaws.models.training.loop import Trainer

PROFILES = Path(__file__).parents[1] / "notebooks" / "profiles"
ALPHABET = 150  # characters, which join the merges in a vocabulary
ABSTRACT = 220  # tokens in a mean abstract: the paper's have 140 words
REVIEWS, REVIEW = 25_000, 1_300  # IMDB's training reviews, and the characters in one
SHARD, WARM_UP, STEPS = 500, 5, 30
SHAPES = {
    "gpt-neo-125m": {
        "model_type": "gpt_neo", "hidden_size": 768, "num_layers": 12, "num_heads": 12,
        "attention_types": [[["global", "local"], 6]],
    },
    "SmolLM2-135M": {
        "model_type": "llama", "hidden_size": 576, "num_hidden_layers": 30, "vocab_size": 49_152,
        "num_attention_heads": 9, "num_key_value_heads": 3, "intermediate_size": 1536,
    },
    "SmolLM2-1.7B": {
        "model_type": "llama", "hidden_size": 2048, "num_hidden_layers": 24, "vocab_size": 49_152,
        "num_attention_heads": 32, "intermediate_size": 8192,
    },
}  # fmt: skip


def colab(chapter: str) -> dict[str, Any]:
    profiles = yaml.safe_load(next(PROFILES.glob(f"{chapter}_*.yaml")).read_text())
    return profiles["quick"] | profiles["colab"]


@functools.cache
def step_seconds(depth: int, recipe: training.Recipe) -> float:
    size = depth + ALPHABET
    trainer = Trainer(training.build(size, recipe), recipe)
    windows, times = torch.randint(size, (recipe.batch_size, recipe.context + 1)), []
    for number in range(WARM_UP + STEPS):
        float(trainer.step(windows, 0.1, number))  # reading the loss waits for the device
        times.append(time.perf_counter())
    seconds = (times[-1] - times[WARM_UP - 1]) / STEPS
    rate = windows[:, 1:].numel() / seconds
    print(f"  {depth:,} merges: {1 / seconds:.1f} steps/s, {rate:,.0f} tokens/s", flush=True)
    return seconds


@functools.cache
def document_seconds(shape: str, nucleus: bool, batch_size: int, max_tokens: int) -> float:
    with _pretrained.no_kernels():
        config = transformers.AutoConfig.for_model(**SHAPES[shape], eos_token_id=None)
        engine = Engine(transformers.AutoModelForCausalLM.from_config(config), _device.precision())
    draws, decoding = np.random.default_rng(0), Decoding(top_p=0.95 if nucleus else 1)
    budgets = draws.gamma(4, ABSTRACT / 4, SHARD).clip(16, max_tokens).astype(int).tolist()
    rows = [Row([1] * 8, budget, draws.random(budget, "f4")) for budget in budgets]
    engine.run([Row([1], 4, draws.random(4, "f4"))], decoding, batch_size)
    start = time.perf_counter()
    engine.run(rows, decoding, batch_size)
    seconds = time.perf_counter() - start
    rate = sum(len(row.tokens) - 8 for row in rows) / seconds
    print(f"  {shape}{', top-p' * nucleus}: {rate:,.0f} tokens/s", flush=True)
    return seconds / SHARD


def steps(arm: dict[str, Any], depth: int) -> float:
    """The length of a schedule. For epochs, the text is taken to compress as ``sotu`` does."""
    if arm.get("steps"):
        return arm["steps"]
    docs = corpora.load("sotu", limit=5_000)
    tokens = bpe.train(docs, depth, arm.get("boundary", "none")).counts(depth=depth).sum()
    tokens *= (arm["limit"] or REVIEWS) * REVIEW / sum(map(len, docs))
    return arm["epochs"] * tokens / (arm["batch_size"] * arm["context"])


def training_seconds(profile: dict[str, Any]) -> float:
    total = 0.0
    for changes in profile.get("arms", {"": {}}).values():
        arm = profile | changes
        names = ("layers", "width", "heads", "context", "batch_size", "optimizer")
        recipe = training.Recipe(**{name: arm[name] for name in names if name in arm})
        total += sum(steps(arm, d) * step_seconds(d, recipe) for d in arm["depths"])
    return total


def generation_seconds(profile: dict[str, Any]) -> float:
    total = 0.0
    for changes in profile.get("arms", {"": {}}).values():
        arm = profile | changes
        if "human" in arm or "closed_list" in arm:  # controls, which need no model
            continue
        for model in arm.get("models") or [arm["model"]]:
            shape = model.split("/")[-1].removesuffix("-Instruct")
            how = (arm.get("top_p", 1) < 1, arm["batch_size"], arm["max_tokens"])
            total += (
                arm["limit"] * len(arm.get("temperatures", [1])) * document_seconds(shape, *how)
            )
    return total


if __name__ == "__main__":
    device = _device.device().type
    name = torch.cuda.get_device_name() if device == "cuda" else device
    print(f"{name}, {_device.precision()}, torch {torch.__version__}")
    jobs = dict.fromkeys(["04", "05"], training_seconds)
    for chapter, job in (jobs | dict.fromkeys(["06", "07", "11"], generation_seconds)).items():
        print(f"chapter {int(chapter)}: {job(colab(chapter)) / 60:.1f} minutes of model work")
