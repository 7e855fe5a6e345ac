"""Chapter 8: every measurement of the report on one corpus, and beside a second if there is one."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import pandas as pd

from tokenlaws import comparison, corpora, description, heaps, zipf
from tokenlaws.description import Text
from tokenlaws.support.errors import check_choice
from tokenlaws.tokenisers import held_out
from tokenlaws.tokenisers import path as bpe_path
from tokenlaws_book import experiments, records
from tokenlaws_book.experiments import Reading, Results


@dataclass(frozen=True, kw_only=True)
class Settings(experiments.Settings):
    """``compare`` is a second corpus, and ``compare_options`` say how it is read differently."""

    seed: int | None  # type: ignore[assignment]
    rule: str
    merges: int
    boundary: str
    bpe_characters: int
    tokenizer: str | list[str] | None
    compare: str | None
    compare_options: dict[str, Any]
    export: str | None

    def __post_init__(self) -> None:
        for key in self.compare_options:
            check_choice("option", key, [field.name for field in fields(Reading)])

    @property
    def draws(self) -> int:
        """The seed of every draw. With no ``seed`` the first documents are read, and it is 0."""
        return self.seed or 0

    @property
    def second_reading(self) -> dict[str, Any]:
        """The second corpus is read as the first, but for what picks a part of one source."""
        own = ("split", "config", "sheet", "format", "skip_rows")
        return {k: v for k, v in self.reading.items() if k not in own} | self.compare_options


def _zipf(results: Results, text: Text, seed: int) -> None:
    results["words"] = text.counts.head(1000).to_frame()
    results["statistics"] = statistics = description.with_margins(text.encoded, seed)
    results["ranks"] = zipf.rank_table(text.counts).assign(corpus=text.name)
    law = description.power_law(text.counts, seed)
    results.numbers |= {"tokens": text.size, "types": len(text.counts), "word_rule": text.rule}
    names = ("exponent", "middle_exponent", "entropy")
    results.numbers |= dict(zip(names, statistics.value, strict=False))
    kept = ("alpha", "alpha_low", "alpha_high", "xmin", "tail", "p")
    results.numbers |= {name: law[name] for name in kept if law}


def _heaps(results: Results, text: Text, seed: int) -> None:
    assert text.encoded
    results["growth"] = records.thin(heaps.growth(text.encoded)).assign(corpus=text.name)
    results["heaps"] = grown = description.growth(text.encoded, seed).assign(corpus=text.name)
    results["prediction"] = description.forecast(text, seed)
    results.numbers |= {name: grown[name].iloc[-1] for name in ("beta", "beta_margin")}


def _second_corpus(results: Results, pair: list[Text], seed: int) -> None:
    names = [text.name for text in pair]
    equal = comparison.equal_words(pair, seed)
    results["comparison"] = comparison.side_by_side(equal, *names)
    results.numbers["compared_words"] = int(equal.tokens[0])
    matched = comparison.equal_lengths(pair, seed) if comparison.lengths_differ(pair) else None
    if matched is not None:
        results["equal_lengths"] = comparison.side_by_side(matched, *names)
    results["distinctive"] = comparison.distinctive(pair, top=6)


def _tokens(
    results: Results, settings: Settings, texts: list[Text], pretrained: dict[str, Any]
) -> None:
    text, seed = texts[0], settings.draws
    assert text.docs
    part = bpe_path.sample(text.docs, settings.bpe_characters, seed)
    path = bpe_path.path(held_out.learn(part, settings.boundary, settings.merges), part)
    results["trajectory"] = records.thin(path, 300)
    fitted = bpe_path.held_out(part, settings.boundary, seed)
    results["recommendation"] = advice = bpe_path.advice(fitted)
    if pretrained:
        other, rule = (texts[1].docs, texts[1].rule) if texts[1:] else (None, None)
        results["scores"] = held_out.compare(fitted, pretrained, other, text.rule, rule, seed)
    results["tokenisers"], marks = bpe_path.points(path, part, pretrained), bpe_path.marks(path)
    results.numbers |= {
        "zipf_depth": marks["closest to Zipf"],
        "efficient_depth": marks["most efficient"],
        "recommended_size": advice["size"].iloc[0],
    }


def _export(tables: dict[str, pd.DataFrame], folder: Path) -> None:
    for name, frame in tables.items():
        records.export(frame, folder / f"{name}.csv")


def run(settings: Settings) -> Results:
    """Measure the words of one corpus or two, and the path that BPE takes through the first."""
    results, pretrained = Results(), bpe_path.open_all(settings.tokenizer)
    sources = [(settings.corpus, settings.reading)]
    if settings.compare:
        sources.append((settings.compare, settings.second_reading))
    texts = []
    for source, reading in sources:
        docs = results.uses(corpora.load(source, settings.limit, settings.seed, **reading))
        texts.append(description.read(docs, settings.rule))
    results.about["first"] = next(iter(results.sources))
    results.about["remarks"] = {text.name: description.remarks(text) for text in texts}
    results.about["word_rules"] = {text.name: text.rule for text in texts}
    _zipf(results, texts[0], settings.draws)
    _heaps(results, texts[0], settings.draws)
    if settings.compare:
        _second_corpus(results, texts, settings.draws)
    _tokens(results, settings, texts, pretrained)
    if settings.export:
        _export(results.tables, Path(str(settings.export)))
    return results
