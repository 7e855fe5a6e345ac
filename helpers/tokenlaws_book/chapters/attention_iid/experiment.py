"""Chapter 5: local attention at each depth, and three direct measures of dependence."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import bpe, controls, dependence, entropy
from tokenlaws.support.errors import InputError, check_integer
from tokenlaws_book.chapters.attention_iid import local_attention, markov, neighbours, twins
from tokenlaws_book.chapters.attention_iid.local_attention import TRAINED, pooled, tabulate
from tokenlaws_book.experiments import Results
from tokenlaws_book.shared import lineup
from tokenlaws_book.shared import trained as _models
from tokenlaws_book.shared.boundaries import LABELS, WITHIN
from tokenlaws_book.shared.lineup import MAIN, Model

MODEL_FREE = (neighbours.PART, markov.PART, twins.PART)
PARTS = (WITHIN, *MODEL_FREE)
POOLED = "layer == 0"
HEADS_TOO = f"{POOLED} or model == {TRAINED!r}"


@dataclass(frozen=True, kw_only=True)
class Settings(_models.Settings):
    """``cutoff`` is the paper's Λ. ``orders`` and those after it are for the Markov sources."""

    cutoff: int
    other_cutoffs: list[int]
    lags: list[int]
    pair_tokens: int
    orders: list[int]
    source_depths: list[int]
    source_characters: int

    def __post_init__(self) -> None:
        check_integer("context", self.context, 4)
        check_integer("cutoff", self.cutoff, 1, self.context - 1)
        if 1 not in self.lags:
            raise InputError("lags must include 1.")


def _measure(model: Model, settings: Settings) -> dict[str, Any]:
    """A model's local attention. The main ones add that at step 0, and where the controls stop."""
    from tokenlaws.models import attention

    name, cutoff = "shuffled control" if model.plan.shuffled else TRAINED, settings.cutoff
    found = {name: attention.measure(model.run, model.held_out, cutoff, model.step)}
    if model.plan.arm == MAIN and model.step:
        found["untrained"] = attention.measure(model.run, model.some(4), cutoff, step=0)
        if (step := math.ceil(settings.control_stop * model.step)) < model.step:
            found["real text, same step"] = attention.measure(
                model.run, model.some(4), cutoff, step
            )
    return found


def _vary(model: Model, models: list[Model], settings: Settings) -> pd.DataFrame:
    """The local weights under the other cutoffs, and at equal text."""
    from tokenlaws.models import attention

    cutoffs = [other for other in settings.other_cutoffs if other < settings.context]
    how = {f"Λ = {other}": (other, model.step) for other in cutoffs}
    how["at equal text"] = settings.cutoff, local_attention.equal_text_step(model, models)
    others = {name: attention.measure(model.run, model.some(4), *how[name]) for name in how}
    return tabulate(others, "moments", "quantity == 'weight'")


def _follow(model: Model, cutoff: int) -> Iterator[dict[str, Any]]:
    """The pooled local weights of each snapshot."""
    from tokenlaws.models import attention

    for step in model.run.steps[1:]:
        local = pooled(attention.measure(model.run, model.some(16), cutoff, step).moments)
        yield model.seen(step) | dict(local.iloc[0].filter(regex="mean|variance"))


def _probe(results: Results, models: list[Model], settings: Settings) -> None:
    """Keep all that needs a model: its attention, and the gap between unigram loss and its own."""
    from tokenlaws.models import attention, evaluation

    found = {model: _measure(model, settings) for model in models}
    main = [model for model in models if model.plan.arm == MAIN]
    real = [model for model in models if not model.plan.shuffled]
    own = [model for model in real if not model.plan.pretrained]
    mean, variance = attention.uniform(settings.context, settings.cutoff)
    results["moments"] = lineup.gather(models, lambda m: tabulate(found[m], "moments", HEADS_TOO))
    results["histograms"] = lineup.gather(
        models, lambda m: tabulate(found[m], "histogram", HEADS_TOO if m in main else POOLED)
    )
    results["variants"] = lineup.gather(own, lambda model: _vary(model, models, settings))
    results["uniform"] = lineup.gather(main[:1], lambda _: [{"mean": mean, "variance": variance}])
    results["progress"] = lineup.gather(own, lambda model: _follow(model, settings.cutoff))
    results["gaps"] = lineup.gather(
        real, lambda m: [evaluation.score(m.run, m.held_out, m.step).means.loc["gap"]]
    )


def _pairs(results: Results, docs: Sequence[str], settings: Settings) -> None:
    """Keep the mutual information in real text, and what BPE creates in shuffled characters."""
    rules, depths = neighbours.tokenisers(settings.plans())
    most = {rule: neighbours.length(docs, rule, depths, settings.pair_tokens) for rule in rules}

    def measured(text: Sequence[str], lags: Sequence[int]) -> Iterator[pd.DataFrame]:
        for rule in rules:
            for depth, ids, size in neighbours.streams(text, rule, depths, most[rule]):
                rows = dependence.mutual_information(ids, lags, settings.seed)
                marks = {"arm": neighbours.PART, "rule": LABELS[rule], "depth": depth}
                yield rows.assign(span=rows.lag * size, tokens=len(ids), **marks)

    results["information"] = pd.concat(measured(docs, settings.lags))
    results["created"] = pd.concat(measured(controls.shuffle_characters(docs, settings.seed), [1]))


def _bias(docs: Sequence[str], settings: Settings) -> Iterator[dict[str, Any]]:
    """The estimates beside the truth, on twins of the streams of the main boundary rule."""
    rule, (_, depths) = settings.boundary, neighbours.tokenisers(settings.plans())
    tokens = neighbours.length(docs, rule, depths, settings.pair_tokens)
    for depth, ids, _ in neighbours.streams(docs, rule, depths, tokens):
        marks = {"arm": twins.PART, "rule": LABELS[rule], "depth": depth}
        yield from (row | marks for row in twins.estimates(ids, settings.seed))


def _source(docs: Sequence[str], order: int, settings: Settings) -> pd.DataFrame:
    """The whole dependence between the tokens of one Markov source, at each depth."""
    source, draws = markov.Source(docs, order), np.random.default_rng([settings.seed, order])
    size, depths = settings.source_characters, settings.source_depths
    merged = bpe.train(source.write(size, draws), max(depths))
    fresh = source.write(size // 4, draws)
    rows = (markov.dependence(source, merged, depth, fresh) for depth in depths)
    return pd.DataFrame(rows).assign(order=order, arm=markov.PART)


def _chain(seed: int) -> pd.DataFrame:
    """The estimates of mutual information beside the ``truth``, on a chain of 20 classes of 100.

    The next class is the following one with probability 0.7, and else random. Within a class, the
    types are Zipfian.
    """
    draws, tokens = np.random.default_rng(seed), 300_000
    draws.integers(2000, size=tokens)  # a seed's chain in the records starts after these draws
    moves = np.where(draws.random(tokens) < 0.7, 1, draws.integers(20, size=tokens))
    within = 1 / np.arange(1, 101)
    ids = moves.cumsum() % 20 * 100 + draws.choice(100, tokens, p=within / within.sum())
    rows = dependence.mutual_information(ids, [1, 2, 4, 8], seed)
    ahead = [(1 - 0.7**lag) / 20 + 0.7**lag * np.eye(20)[0] for lag in rows.lag]
    return rows.assign(truth=[np.log(20) - entropy.shannon(p) for p in ahead], arm=markov.PART)


def run(settings: Settings) -> Results:
    """Measure the attention of chapter 4's models, and then dependence without a model."""
    results = Results()
    plans = lineup.chosen(settings.plans(), settings.only, MODEL_FREE)
    parts = [part for part in MODEL_FREE if part in settings.only or not settings.only]
    limits = [plan.limit for plan in plans] + [settings.limit] * bool(parts)
    texts = _models.read(results, settings, limits)
    _probe(results, _models.fit(plans, texts), settings)
    if neighbours.PART in parts:
        _pairs(results, texts[settings.limit][0], settings)
    if twins.PART in parts:
        results["bias"] = pd.DataFrame(_bias(texts[settings.limit][0], settings))
    if markov.PART in parts:
        docs = texts[settings.limit][0]
        results["sources"] = pd.concat(_source(docs, order, settings) for order in settings.orders)
        results["chain"] = _chain(settings.seed)
    results.numbers |= local_attention.numbers(results, settings.boundary)
    return results
