"""One page on your own corpora: what ``tokenlaws report`` writes, as one call."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from tokenlaws import words
from tokenlaws.report import _inputs
from tokenlaws.support import cache
from tokenlaws.support.errors import check_choice, check_integer
from tokenlaws.support.tables import export as export_table

__all__ = ["Report", "make"]


@dataclass(frozen=True, eq=False)
class Report:
    """A finished report.

    Attributes:
        summary: Its opening sentences.
        notes: What was left out or decided in reading, corpus by corpus.
        tables: Every result, by name.
        html: The page. It needs no other file, and runs no script.
    """

    summary: list[str]
    notes: list[str]
    tables: dict[str, pd.DataFrame] = field(repr=False)
    html: str = field(repr=False)


def make(
    sources: Any,
    output: str | os.PathLike[str] | None = None,
    *,
    by: str | int | None = None,
    export: str | os.PathLike[str] | None = None,
    limit: int | None = None,
    seed: int = 0,
    rule: str = "auto",
    merges: int = 20_000,
    boundary: str = "word",
    bpe_characters: int = 100_000_000,
    tokenizers: Sequence[str] = (),
    **reading: Any,
) -> Report:
    """Measure one corpus or compare several, and write the page.

    Args:
        sources: What ``corpora.load`` takes, a loaded corpus, or a Series of counts; a list of
            these, each of which is one corpus; or a mapping from names to these or to lists of
            documents. A bare list of strings is taken for names and paths.
        output: The ``.html`` file to write, if any.
        by: A column of one table. Each of its values makes a corpus.
        export: A folder in which to write every table as CSV.
        limit: The documents to sample from each source.
        seed: Seeds the samples and the intervals.
        rule: One of ``words.RULES``, or ``auto`` for the one that suits each corpus's script.
        merges: The most merges that BPE makes.
        boundary: BPE's boundary rule.
        bpe_characters: Beyond this many characters, BPE uses a sample of the documents.
        tokenizers: Pretrained tokenisers to score on held-out documents: Hub ids, files or folders.
        **reading: The keywords of ``corpora.load``. ``format`` may also be ``counts`` or
            ``spectrum``, to read each source with ``corpora.counts``.

    Raises:
        InputError: An argument or a source cannot be used. Nothing is written.
    """
    check_integer("seed", seed)
    check_choice("rule", rule, ("auto", *words.RULES))
    check_integer("bpe_characters", bpe_characters, 1000)
    named = _inputs.named(sources)
    _inputs.check_targets([source for _, source in named], output, export)
    read = _inputs.read(named, by, limit, seed, reading)

    # These take seconds to import, which a mistyped path should not have to wait for.
    from tokenlaws.report import _measure, _page

    settings = _measure.Settings(seed, rule, merges, boundary, bpe_characters)
    results = _measure.measure(read, settings, tokenizers)
    summary, notes, html = _page.render(results, settings)
    if export is not None:
        for name, table in results.tables.items():
            export_table(table, Path(export, f"{name}.csv"))
    if output is not None:
        with cache.atomic(Path(output).expanduser()) as draft:
            draft.write_text(html, encoding="utf-8", errors="replace")
    return Report(summary, notes, results.tables, html)
