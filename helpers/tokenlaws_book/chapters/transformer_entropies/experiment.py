"""Chapter 4: the entropies of transformers at several depths, beside what Zipf's law predicts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import entropy
from tokenlaws.support.errors import check_integer
from tokenlaws_book.chapters.transformer_entropies import rivals
from tokenlaws_book.experiments import Results
from tokenlaws_book.shared import lineup, model_entropy
from tokenlaws_book.shared import trained as _models
from tokenlaws_book.shared.boundaries import WITHIN
from tokenlaws_book.shared.lineup import Model

PARTS = (WITHIN, rivals.PART)
Rows = Iterator[dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Settings(_models.Settings):
    """``samples`` is the number of tokens that each model writes."""

    samples: int

    def __post_init__(self) -> None:
        check_integer("samples", self.samples, 128)


def _follow(model: Model, others: pd.DataFrame) -> Rows:
    """Each snapshot's loss and entropies on an eighth of the held-out text, beside its rivals'."""
    from tokenlaws.models import evaluation

    level = rivals.means(model, others, 8)
    for step in model.run.steps:
        score = evaluation.score(model.run, model.some(8), step)
        yield model.seen(step) | model_entropy.scored(score) | dict(score.means.loc["loss"]) | level


def _score(results: Results, real: list[Model], longer_epochs: int) -> None:
    """Keep what the models of real text make of held-out text, in training and at its end."""
    from tokenlaws.models import evaluation

    others = {model: rivals.of(model) for model in real}
    scores = {model: evaluation.score(model.run, model.held_out, model.step) for model in real}
    rows = {
        model: model_entropy.describe(model)
        | model_entropy.scored(score)
        | rivals.means(model, others[model])
        | rivals.leads(others[model], score)
        for model, score in scores.items()
    }
    own = [model for model in real if not model.plan.pretrained]
    results["progress"] = lineup.gather(own, lambda model: _follow(model, others[model]))
    results["models"] = lineup.gather(real, lambda model: [rows[model]])
    results["means"] = lineup.gather(real, lambda model: scores[model].means.reset_index())
    results["histograms"] = lineup.gather(real, lambda model: scores[model].histogram)
    for model in real:
        if model.plan.arm == f"{longer_epochs} epochs":
            marks = {"arm": model.plan.arm, "epochs": longer_epochs}
            loss = dict(scores[model].means.loc["loss"])
            results["longer"] = pd.DataFrame([marks | rows[model] | loss])


def _by_length(model: Model, ids: Any) -> Rows:
    """The entropy of longer and longer parts of a sample, and of as much real text."""
    text = model.run.training_ids()
    for length in np.geomspace(128, len(ids), 11).round().astype(int):
        counts = np.bincount(ids[:length])
        yield {
            "length": length,
            "sampled": entropy.shannon(counts),
            "sampled, corrected": entropy.shannon(counts, "chao"),
            "real text": entropy.shannon(np.bincount(text[:length])),
        }


def _sample(results: Results, models: list[Model], settings: Settings) -> None:
    """Let each model write, and keep the entropies of what it wrote."""
    from tokenlaws.models import evaluation

    written = {m: evaluation.write(m.run, settings.samples, settings.seed, m.step) for m in models}
    results["sampled"] = lineup.gather(
        models, lambda model: model_entropy.summarise_sample(model, *written[model])
    )
    results["lengths"] = lineup.gather(models, lambda model: _by_length(model, written[model][0]))


def _at_control_stop(model: Model, stop: float) -> Rows:
    """A model's entropy and loss at the step where the shuffled controls end."""
    from tokenlaws.models import evaluation

    step = math.ceil(stop * model.run.total_steps)
    score = evaluation.score(model.run, model.some(4), step)
    yield {
        "trained_on": "shuffled control" if model.plan.shuffled else "real text",
        "step": step,
        "cpu_seconds": model.run.history().cpu_seconds[step - 1],
        **model_entropy.per_token(score, predictive="predictive", loss="loss", gap="gap"),
    }


def run(settings: Settings) -> Results:
    """Train a model for each arm and depth, score it, let it write, and set it by its control.

    The part ``windows`` scores every model's rivals and trains nothing. It repeats columns of the
    table ``models``, so it runs only if ``only`` names it.
    """
    results, every = Results(), settings.plans()
    plans, apart = lineup.chosen(every, settings.only, [rivals.PART]), rivals.PART in settings.only
    texts = _models.read(results, settings, [plan.limit for plan in (every if apart else plans)])
    if apart:
        results[rivals.PART] = pd.DataFrame(rivals.without_training(every, texts))
    models = _models.fit(plans, texts)
    real = [model for model in models if not model.plan.shuffled]
    _score(results, real, settings.longer_epochs)
    _sample(results, [model for model in real if not model.plan.pretrained], settings)
    compared = [model for model in real if model.plan.arm == lineup.MAIN]
    compared += [model for model in models if model.plan.shuffled]
    results["controls"] = lineup.gather(
        [model for model in compared if not model.plan.pretrained],
        lambda model: _at_control_stop(model, settings.control_stop),
    )
    results.numbers |= lineup.numbers(results["models"], ("ratio", "predictive", "unigram_entropy"))
    return results
