"""Chapter 7: paper H's experiment with one choice varied at a time, and with controls."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

import pandas as pd

from tokenlaws import corpora, heaps, words
from tokenlaws_book import experiments
from tokenlaws_book.chapters.what_moves_heaps import fair_tests, variations
from tokenlaws_book.chapters.what_moves_heaps.variations import CLEANINGS, POOLED, RULE
from tokenlaws_book.experiments import Results
from tokenlaws_book.shared import emulated

PARTS, ORDERS = variations.PARTS, 20


@dataclass(frozen=True, kw_only=True)
class Settings(experiments.Settings):
    """``limit`` is the documents of an arm that gives no limit of its own.

    Attributes:
        model: The model of an arm that names none.
        arms: Each arm's name, and what it changes.
        only: The arms and ``PARTS`` to run. An empty list runs all.
        others: More human corpora. The reading options are for ``corpus`` alone.
        human_limit: Documents of each human corpus. None takes all.
        scored: Human documents on which each model's loss is measured. 0 skips that.
        paired: A table of human and model texts, with ``text``, ``label``, ``domain``, ``model``.
        follow_up: The CSV of fits that the paper's authors published later.
    """

    model: str
    arms: dict[str, dict[str, Any]]
    only: list[str]
    others: list[str]
    human_limit: int | None
    scored: int
    paired: str | None
    follow_up: str | None
    max_tokens: int
    batch_size: int
    scheduler: str | None

    def __post_init__(self) -> None:
        variations.check(self.arms, self.only)
        object.__setattr__(self, "arms", variations.settle(self.arms))  # None becomes {}


@dataclass(frozen=True)
class Arm:
    """An arm's ``text``, and the human ``originals`` that it stands in for."""

    name: str
    changes: dict[str, Any]
    originals: list[str]
    text: Any

    @property
    def group(self) -> str:
        return variations.group(self.changes)

    @property
    def generated(self) -> bool:
        """Whether a model wrote the text, and not a control."""
        return not variations.STAND_INS.keys() & self.changes

    @property
    def sides(self) -> Iterable[tuple[str, Any]]:
        """Both texts, by their names in the column ``text``."""
        return ("model", self.text), ("human", self.originals)


def generate(docs: list[str], changes: dict[str, Any], settings: Settings) -> Iterable[str]:
    """A model's rewriting of the documents."""
    from tokenlaws.models import generation

    decoding = generation.Decoding(**{k: v for k, v in changes.items() if k in variations.DECODING})
    options = {key: value for key, value in changes.items() if key in variations.OPTIONS}
    options |= {k: getattr(settings, k) for k in ("max_tokens", "batch_size", "scheduler", "seed")}
    return generation.emulate(docs, changes.get("model", settings.model), decoding, **options)


def write(
    docs: list[str], changes: dict[str, Any], human: list[str], settings: Settings, results: Results
) -> Iterable[str]:
    """An arm's text. A control on the originals' own corpus is the rest of ``human``."""
    if changes.get("human") == settings.corpus:
        return fair_tests.as_long_as(docs, sorted(set(human) - set(docs)), settings.seed)
    if "human" in changes:
        other = results.uses(corpora.load(changes["human"], 10 * len(docs), settings.seed))
        return fair_tests.as_long_as(docs, other, settings.seed)
    if "closed_list" in changes:
        return fair_tests.closed_list(docs, changes["closed_list"], settings.seed)
    return generate(docs, changes, settings)


def facts(arms: Sequence[Arm], known: pd.Series, seed: int) -> Iterator[dict[str, Any]]:
    """A row for each arm. ``known`` counts the words of all the human text."""
    for arm in arms:
        row = {"arm": arm.name, "group": arm.group, "documents": len(arm.originals)}
        row["r"] = heaps.summary(words.encode(arm.text))["r"]
        yield (
            row | variations.examine(arm.originals, arm.text, known, seed) if arm.generated else row
        )


def estimates(arms: Sequence[Arm], seed: int) -> pd.DataFrame:
    """Each arm and its originals at fixed numbers of words, under two cleanings."""
    return pd.concat(
        heaps.estimate(words.encode(docs, rule), seed=seed).assign(text=side, rule=rule, arm=a.name)
        for a in arms
        for rule in (RULE, "space_punctuation")
        for side, docs in a.sides
    )


def kinds(arms: Sequence[Arm], rest: list[str]) -> pd.DataFrame:
    """The singletons by kind. ``rest`` is the human text that gave no arm a prompt."""
    own = set(words.count(rest, "letters").index) if rest else set()
    return pd.concat(
        fair_tests.singletons(docs, own).assign(arm=arm.name, text=side)
        for arm in arms
        for side, docs in arm.sides
    )


def bursts(arms: Sequence[Arm], seed: int) -> pd.DataFrame:
    """Taylor's exponent for each arm and its originals."""
    return pd.concat(
        fair_tests.taylor(words.encode(docs), seed).assign(arm=arm.name, text=side)
        for arm in arms
        for side, docs in arm.sides
    )


def gaps(models: Sequence[Arm], seed: int) -> Iterator[dict[str, Any]]:
    """Each group's models against the originals: as written, and cut to the same lengths."""
    for group in sorted({arm.group for arm in models}):
        arms = [arm for arm in models if arm.group == group]
        whole = [words.encode(docs) for docs in (arms[0].originals, *(arm.text for arm in arms))]
        cut = heaps.match_lengths(whole, seed)
        for lengths, (theirs, *texts) in {"as written": whole, "cut alike": cut}.items():
            for arm, text in zip(arms, texts, strict=True):
                row = {"arm": arm.name, "lengths": lengths, "length": text.lengths.mean()}
                row["human_length"] = theirs.lengths.mean()
                yield row | emulated.gap(text, theirs, seed, len(cut[0].ids))


def losses(settings: Settings) -> Iterator[dict[str, Any]]:
    """Each model's loss on a sample of the human documents, under its first arm's name."""
    from tokenlaws.models import generation

    sample = corpora.load(settings.corpus, settings.scored, settings.seed, **settings.reading)
    for name, how in variations.each_model(settings.arms, settings.model).items():
        found = generation.loss(sample, max_tokens=settings.max_tokens, **how)
        yield {"arm": "model losses", "scored": name, **asdict(found)}


def cleanings(human: Sequence[Any], seed: int) -> Iterator[pd.DataFrame]:
    """The estimates of each human corpus, and of all together, under each cleaning."""
    sets = {docs.name: docs for docs in human}
    sets |= {POOLED: list(chain(*human))} if len(human) > 1 else {}
    for name, docs in sets.items():
        for rule in CLEANINGS:
            text = words.encode(docs, rule)
            rows = heaps.estimate(text, splits=12, seed=seed)
            stored = heaps.summary(text)["beta"]
            yield rows.assign(arm="human", corpus=name, rule=rule, stored_order=stored)


def orders(human: Sequence[Any], seed: int) -> pd.DataFrame:
    """The paper's own fit to all the human text, in random orders of its documents."""
    text = words.encode(chain(*human), RULE)
    fits, whole = heaps.orderings(text, ORDERS, seed)[["beta", "alpha", "r"]], heaps.summary(text)
    sizes = {name: whole[name] for name in ("tokens", "types", "singletons", "mean_length")}
    return fits.assign(**sizes, arm="human orders")


def run_arms(settings: Settings, wanted: Sequence[str], human: list[Any], results: Results) -> None:
    """Write the wanted arms, and keep their tables and headline numbers."""
    asked, seed = settings.arms, settings.seed
    limits = {name: changes.get("limit", settings.limit) for name, changes in asked.items()}
    originals = variations.originals(settings.corpus, limits, seed, **settings.reading)
    arms = [
        Arm(name, how, originals[name], write(originals[name], how, human[0], settings, results))
        for name, how in asked.items()
        if name in wanted
    ]
    sampled = set(chain(*originals.values()))
    results["arms"] = pd.DataFrame(facts(arms, words.count(chain(*human), RULE), seed))
    results["estimates"] = estimates(arms, seed)
    even = variations.compare(results, [arm.name for arm in arms])
    results.numbers |= {**even.beta.add_prefix("beta "), **even.types.add_prefix("types ")}
    results["kinds"] = kinds(arms, [doc for doc in chain(*human) if doc not in sampled])
    results["taylor"] = bursts(arms, seed)
    if models := [arm for arm in arms if arm.generated]:
        results["gaps"] = pd.DataFrame(gaps(models, seed))


def run(settings: Settings) -> Results:
    """The headline numbers are each arm's β and vocabulary, at the largest size that all reach."""
    results, wanted = Results(), variations.check(settings.arms, settings.only)
    size, seed = settings.human_limit, settings.seed
    human = [results.uses(corpora.load(settings.corpus, size, seed, **settings.reading))]
    human += [results.uses(corpora.load(name, size, seed)) for name in settings.others]
    if settings.arms.keys() & wanted:
        run_arms(settings, wanted, human, results)
    if settings.scored and "model losses" in wanted:
        results["losses"] = pd.DataFrame(losses(settings))
    if "human" in wanted:
        results["human"] = pd.concat(cleanings(human, seed))
    if "human orders" in wanted:
        results["orders"] = orders(human, seed)
    if settings.paired and "newer" in wanted:
        results.uses(corpora.load(settings.paired))
        results["newer"] = variations.newer(corpora.table(settings.paired), seed)
    if settings.follow_up and "follow-up" in wanted:
        results["follow_up"] = variations.follow_up(settings.follow_up)
    return results
