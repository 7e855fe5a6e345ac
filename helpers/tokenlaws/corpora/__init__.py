"""Load a corpus as a list of documents that knows where it came from."""

import os
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from tokenlaws.corpora import _counts, _options, _sampling
from tokenlaws.corpora._columns import usual_spellings
from tokenlaws.corpora._corpus import Corpus, Documents, Stream
from tokenlaws.corpora._options import Options, Row
from tokenlaws.corpora._reading import Reading
from tokenlaws.corpora._sampling import HEAD_FACTOR
from tokenlaws.corpora._sources import Location, Source, data_files, has_test_split, open_source
from tokenlaws.support.errors import InputError, check_choice, check_integer
from tokenlaws.support.flags import verbatim

__all__ = [
    "READING",
    "Corpus",
    "Reading",
    "Stream",
    "counts",
    "groups",
    "load",
    "stream",
    "table",
    "train_test",
]

MAX_CHARACTERS = 2_000_000_000
FORMATS = _options.FORMATS
READING = tuple(field.name for field in fields(Reading))
"""The names of the reading options, which :func:`load` describes."""


def stream(
    source: Location,
    limit: int | None = None,
    **reading: Any,
) -> Stream:
    """Read documents one at a time, for a corpus that is too large to hold.

    Args:
        source: As for :func:`load`.
        limit: Stop after this many documents. None reads all.
        split, config, column, unit, encoding, format, header, role, sheet, skip_rows, strip_html:
            The reading options of :func:`load`.

    Returns:
        The documents in stored order, to be read once.

    Example:
        >>> from tokenlaws import corpora, words
        >>> words.count(corpora.stream("sotu", limit=100)).index[0]
        'the'
    """
    if limit is not None:
        check_integer("limit", limit, least=1)
    _check_reading(reading)
    split, config = reading.pop("split", None), reading.pop("config", None)
    options = Options(MAX_CHARACTERS, **reading)
    return Stream(open_source(source, split, config, options), options, limit)


def load(
    source: Location,
    limit: int | None = None,
    seed: int | None = 0,
    **reading: Any,
) -> Corpus:
    """Load documents, in Unicode's composed form (NFC), leaving out empty ones.

    Args:
        source: ``sotu``, ``imdb``, ``20newsgroups``, ``ag_news``, ``sms_spam``, ``pubmed``, a
            folder's name under ``TOKENLAWS_DATA``, a file, a folder, a glob pattern, a list of
            such paths, or a Hub id.
        limit: Keep a random sample of this many documents, in random order. A smaller sample is
            the start of a larger one with the same seed. A streamed corpus (``pubmed`` or a Hub
            id) gives one of each ten of its first ``10 * limit`` rows, in their order. None keeps
            all, in stored order.
        seed: Seeds the sample. None takes the first rows instead.
        split: One split. The default is all of a named corpus, or ``train`` for a Hub id.
        config: The configuration of a Hub data set.
        column: The text column, where it has no usual name; or its number, counted from 1; or,
            in JSON, Parquet and Hub rows, a JMESPath expression such as ``choices[].text``, of
            which each string is a document. A real column's name wins.
        unit: What a document is in plain text: ``line``, ``paragraph`` or ``file``.
        encoding: The encoding of text files.
        format: What a file is, whatever its ending: ``txt``, ``md``, ``csv``, ``tsv``, ``xlsx``,
            ``json``, ``jsonl`` or ``parquet``.
        header: False for a table whose first row is data.
        role: Whose turns to read from conversations, or ``all``. The default is ``assistant``.
        sheet: The sheet of a workbook. The default is the first.
        skip_rows: Leave out this many rows at the start of each file or split: rows below a table's
            header, records, or lines of plain text.
        strip_html: Remove HTML tags, comments, scripts and styles, and read ``&amp;`` as ``&``.

    Returns:
        A list of documents, with their ``label`` and the reader's ``notes``.

    Raises:
        InputError: The corpus is unknown, unreachable, unreadable, empty, or larger than two
            billion characters.

    Example:
        >>> from tokenlaws import corpora
        >>> corpora.load("sotu", limit=100, seed=None)
        <Corpus sotu (State of the Union paragraphs; first 100 documents)>
    """
    _check_reading(reading)
    split, config = reading.pop("split", None), reading.pop("config", None)
    options = Options(MAX_CHARACTERS, **reading)
    opened = open_source(source, split, config, options)
    rows, size = _take(opened, options, limit, seed)
    return _corpus((doc for doc, _ in rows), opened.name, opened.origin, size, options)


def _corpus(docs: Iterable[str], name: str, source: str, size: str, options: Options) -> Corpus:
    origin = f"{source}; {size} documents"
    return Corpus(docs, name, f"{name} ({origin})", [*options.notes], options.column_read, origin)


def groups(
    source: Location, by: str | int, limit: int | None = None, seed: int | None = 0, **reading: Any
) -> list[Corpus]:
    """One corpus for each value in a table's column ``by``, in order of those values.

    Values that differ only in case, width or a final full stop are one value.

    Args:
        source: As for :func:`load`.
        by: The column of labels: its name, its number or a JMESPath expression. Where it runs
            through the same list as ``column``, as ``posts[].author`` and ``posts[].text`` do, each
            item's text gets that item's label.
        limit: Sample this many documents from the table as a whole.
        seed: Seeds the sample. None takes the first rows instead.
        **reading: The reading options of :func:`load`.

    Returns:
        The corpora, each named by its value. A number follows the column's name: ``stars 5``.

    Example:
        >>> import pathlib, tempfile
        >>> from tokenlaws import corpora
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "reviews.csv")
        ...     _ = path.write_text("stars,text\\n5,Lovely\\n1,Dull\\n5,Fine")
        ...     {docs.name: list(docs) for docs in corpora.groups(path, by="stars")}
        {'stars 1': ['Dull'], 'stars 5': ['Lovely', 'Fine']}
    """
    _check_reading(reading)
    split, config = reading.pop("split", None), reading.pop("config", None)
    options = Options(MAX_CHARACTERS, by=by, **reading)
    opened = open_source(source, split, config, options)
    rows, size = _take(opened, options, limit, seed)
    spelt = usual_spellings(Counter(value for _, value in rows), options)
    found = defaultdict(list)
    for doc, value in rows:
        found[spelt[value]].append(doc)
    options.tally(f"row(s) with no value for {by!r} passed over", len(found.pop("", [])))
    if not found:
        raise InputError(f"by={by!r} names a column of {verbatim(opened.name)} that is empty.")
    origin = f"{opened.name}, {opened.origin}, {size} rows"
    column = str(options.by_read if str(by).isdigit() else by).strip()
    column = f"column {by}:" if column.isdigit() or not column else column
    names = {v: v if any(map(str.isalpha, v)) else f"{column} {v}" for v in found}
    return [
        _corpus(docs, names[v], origin, f"{len(docs):,}", options)
        for v, docs in sorted(found.items(), key=lambda pair: pair[0].zfill(20 * pair[0].isdigit()))
    ]


def counts(
    path: str | os.PathLike[str],
    *,
    spectrum: bool | None = None,
    column: str | int | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> pd.Series:
    """Counts from a frequency list or a spectrum, largest first, for any statistic of counts.

    A list has a count on each line, with or without its word, which is taken as it is written. A
    spectrum has a count and the number of types that have it. ``attrs["notes"]`` says which it was.

    Args:
        path: A text file, a table, or a JSON object of counts by word.
        spectrum: Whether it is a spectrum. By default it is if its columns are ``m`` and ``Vm``,
            as zipfR writes them, or ``count`` and ``types``, as from ``heaps.spectrum``.
        column: The column of counts, where it has no usual name; or its number, counted from 1.
        encoding: The encoding of a text file.
        sheet: The sheet of a workbook.

    Returns:
        The counts above 0, by word if the file has words.
    """
    if not (file := Path(path).expanduser()).is_file():
        raise InputError(f"Counts are read from one file, and {os.fspath(path)!r} is none.")
    options = Options(MAX_CHARACTERS, column, encoding=encoding, sheet=sheet)
    found = _counts.read(file, options, spectrum)
    found.attrs["notes"] = options.notes
    return found


def _check_reading(reading: dict[str, Any]) -> None:
    for name in reading:
        check_choice("reading option", name, READING)


def _take(
    source: Source, options: Options, limit: int | None, seed: int | None
) -> tuple[list[Row], str]:
    """All the rows, the first or a sample; and those words for the label."""
    if seed is not None:
        check_integer("seed", seed)
    if limit is None:
        # A character takes at most four bytes, so this much text is too long before it is read.
        if source.stored_bytes > 4 * MAX_CHARACTERS or (
            source.streamed and source.name == "pubmed"
        ):
            raise _too_large(source.name)
        rows = list(_within_limit(Documents(source, options), source.name))
        return rows, f"all {len(rows):,}"
    check_integer("limit", limit, least=1)
    limit = int(limit)
    if seed is None:
        rows = list(_within_limit(Documents(source, options, limit), source.name))
        return rows, f"first {len(rows):,}"
    found = Documents(source, options, HEAD_FACTOR * limit if source.streamed else None)
    rows = (_sampling.of_head if source.streamed else _sampling.of_all)(found, limit, int(seed))
    head = "the first " if found.count == found.limit else ""
    return rows, f"{len(rows):,} of {head}{found.count:,}"


def _too_large(name: str) -> InputError:
    return InputError(
        f"{verbatim(name)} is over {MAX_CHARACTERS:,} characters, too much to hold in memory. "
        "Take a sample with limit=..., or read it with corpora.stream."
    )


def _within_limit(rows: Iterable[Row], name: str) -> Iterator[Row]:
    total = 0
    for row in rows:
        total += len(row[0])
        if total > MAX_CHARACTERS:
            raise _too_large(name)
        yield row


def train_test(
    source: Location, limit: int | None = None, seed: int = 0, **reading: Any
) -> tuple[Corpus, Corpus]:
    """Training and held-out documents, each in random order.

    A corpus with ``train`` and ``test`` splits gives up to ``limit`` documents of each. From any
    other, ``limit`` documents are drawn and a tenth is held out. A held-out document that repeats
    a training document word for word is left out.

    Args:
        source: As for :func:`load`.
        limit: How many documents to draw. None takes all.
        seed: Seeds the sample and the order.
        **reading: The reading options of :func:`load`. With ``split``, both parts come from that
            split, of which a tenth is held out.

    Returns:
        The training documents and the held-out ones.
    """
    check_integer("seed", seed)
    _check_reading(reading)
    seed, split = int(seed), reading.pop("split", None)
    if split is None and has_test_split(source):
        train, test = (load(source, limit, seed, split=s, **reading) for s in ("train", "test"))
        random.Random(seed).shuffle(train)
        random.Random(seed).shuffle(test)
    else:
        docs = load(source, limit, seed, split=split, **reading)
        random.Random(seed).shuffle(docs)
        shuffled = iter(docs)
        held_out = islice(shuffled, len(docs) // 10)
        test = Corpus(
            held_out, docs.name, f"{docs.label}, one tenth", list(docs.notes), docs.column
        )
        train = Corpus(shuffled, docs.name, f"{docs.label}, nine tenths", docs.notes, docs.column)
    seen, before = set(train), len(test)
    test[:] = [doc for doc in test if doc not in seen]
    if not test:
        raise InputError(
            f"{verbatim(train.name)} is too small to hold any documents out. Use more text."
        )
    if len(test) < before:
        test.notes.append(f"{before - len(test):,} repeat(s) of training documents left out")
    return train, test


def table(name: str) -> pd.DataFrame:
    """Every column of ``NAME/*.parquet`` under ``TOKENLAWS_DATA``, for a corpus with labels.

    Args:
        name: The folder's name.

    Returns:
        The rows of all its files, in order of the files' names.
    """
    if not (files := data_files(name)):
        raise InputError(f"Set TOKENLAWS_DATA to a folder that has {name}/*.parquet.")
    return pd.concat(map(pd.read_parquet, files), ignore_index=True)
