"""One page on your own corpora: what ``tokenlaws report`` writes, as one call."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from tokenlaws import words
from tokenlaws.report import _inputs, _outputs
from tokenlaws.support import outputs
from tokenlaws.support.errors import check_choice, check_integer
from tokenlaws.support.tables import as_csv

__all__ = ["Report", "make"]


@dataclass(frozen=True, eq=False)
class Report:
    """A finished report.

    Attributes:
        summary: Its opening paragraphs. Any caution about the input comes before what it affects.
        notes: What was left out or decided in reading, corpus by corpus.
        tables: Every result, by name.
        html: The page. It needs no other file, and runs no script.
        methods: One paragraph with the facts that a paper would need.
        answer: The summary's sentence on the closest temperature, if texts at several were set
            against a reference.
    """

    summary: list[str]
    notes: list[str]
    tables: dict[str, pd.DataFrame] = field(repr=False)
    html: str = field(repr=False)
    methods: str = field(default="", repr=False)
    answer: str = field(default="", repr=False)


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
    samples: bool = True,
    command: str | None = None,
    reference: str | os.PathLike[str] | None = None,
    force: bool = False,
    **reading: Any,
) -> Report:
    """Measure one corpus or compare several, and write the page.

    Args:
        sources: What ``corpora.load`` takes, a loaded corpus, or a Series of counts; a list of
            these, each of which is one corpus; or a mapping from names to these or to lists of
            documents. A bare list of strings is taken for names and paths.
        output: The ``.html`` file to write, if any.
        by: A column of one table. Each of its values makes a corpus.
        export: A folder in which to write every table as CSV, each figure as SVG and PDF, and
            ``methods.txt``.
        limit: The documents to sample from each source.
        seed: Seeds the samples and the intervals.
        rule: One of ``words.RULES``, or ``auto`` for the one that suits each corpus's script.
        merges: The most merges that BPE makes.
        boundary: BPE's boundary rule.
        bpe_characters: Beyond this many characters, BPE uses a sample of the documents.
        tokenizers: Pretrained tokenisers to score on held-out documents: Hub ids, files or folders.
        samples: False shows none of the documents on the page. Single words are still shown.
        command: What the page says made it. The default is this call, without any folders.
        reference: The corpus, or the value of ``by``, to set the others against at equal document
            lengths. It may also be one more file. An ``Emulation``, a file that ``tokenlaws
            emulate`` wrote, and a corpus named like ``temperature 0.7`` each have a temperature,
            and the closest is found.
        force: Replace a page or an exported file that was edited, or that no report wrote.
        **reading: The keywords of ``corpora.load``. ``format`` may also be ``counts`` or
            ``spectrum``, to read each source with ``corpora.counts``.

    Returns:
        The summary, the tables and the page.

    Raises:
        InputError: An argument or a source cannot be used. Nothing is written.

    Warns:
        UserWarning: For each caution in the summary, such as copies, markup or a cut list.

    Example:
        >>> from tokenlaws import corpora, report
        >>> docs = corpora.load("sotu", limit=200)
        >>> made = report.make({"odd": docs[::2], "even": docs[1::2]}, merges=50)
        >>> print(made.summary[0])
        In ... words each, the vocabularies of odd and even do not clearly differ in size: ...
        >>> int(made.tables["differences"].clear.sum())
        0
    """
    check_integer("seed", seed)
    check_choice("rule", rule, ("auto", *words.RULES))
    check_integer("bpe_characters", bpe_characters, 1000)
    named = _inputs.with_reference(_inputs.named(sources), reference, by)
    paths = _inputs.paths(named)
    _outputs.check(paths, output, export, force)
    read: list[Any] = _inputs.read(named, by, limit, seed, reading)
    if reference is not None:
        read = _inputs.reference_first(read, named, reference)

    # These take seconds to import, which a mistyped path should not have to wait for.
    from tokenlaws import cautions
    from tokenlaws.report import _measure, _page

    settings = _measure.Settings(seed, rule, merges, boundary, bpe_characters)
    measure = _measure.measure if reference is None else _measure.against_first
    results = measure(read, settings, tokenizers)
    cautions.warn(results.cautions, copies="the summary and the prediction leave copies out")
    given = {"by": by, "limit": limit, **vars(settings), "samples": samples}
    given["reference"] = None if reference is None else read[0].name
    given = {name: value for name, value in given.items() if value != make.__kwdefaults__[name]}  # type: ignore[index]
    command = command or _inputs.as_call(named, given | reading | {"tokenizers": tokenizers})
    page = _page.render(results, settings, command, by, samples)
    if export is not None:
        files = {f"{name}.csv": as_csv(table) for name, table in results.tables.items()}
        files |= page.charts.files() | {"methods.txt": f"{page.methods}\n".encode(errors="replace")}
        outputs.Folder(export, "export", paths, force=force).write(files)
    if output is not None:
        outputs.Page(output, paths, force).write(page.html)
    return Report(page.summary, page.notes, results.tables, page.html, page.methods, page.answer)
