"""From what the user named to a list of corpora, with the mistakes found first."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from tokenlaws import corpora
from tokenlaws.report import arms
from tokenlaws.support import cache, outputs, progress
from tokenlaws.support.counts import ranked
from tokenlaws.support.errors import InputError, check_choice, check_documents

MOST_CORPORA = 24
_SURROGATE = re.compile("[\ud800-\udfff]")
Input: TypeAlias = corpora.Corpus | pd.Series
"""Documents, or counts whose ``attrs`` have a ``name`` and ``notes``."""


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def named(sources: Any) -> list[tuple[str | None, Any]]:
    """Each source, with the name that the user gave it, if any."""
    if isinstance(sources, Mapping):
        found: list[tuple[str | None, Any]] = [(str(name), one) for name, one in sources.items()]
    else:
        many = isinstance(sources, list | tuple) and not isinstance(sources, corpora.Corpus)
        found = [(None, source) for source in (sources if many else [sources])]
    if not 1 <= len(found) <= MOST_CORPORA:
        raise InputError(
            f"A report takes 1 to {MOST_CORPORA} sources, not {len(found):,}. To read many files "
            "as one corpus, name their folder, or quote the pattern."
        )
    return found


def as_call(sources: list[tuple[str | None, Any]], options: dict[str, Any]) -> str:
    """The call of ``report.make``, with no folders and none of the text."""

    def short(value: Any) -> str:
        if isinstance(value, corpora.Corpus):
            return repr(value.name)
        return repr(Path(value).name or str(value)) if _is_path(value) else "..."

    given = ", ".join(f"{name!r}: " * (name is not None) + short(one) for name, one in sources)
    parts = [f"[{given}]" if sources[0][0] is None else f"{{{given}}}"]
    if names := options.pop("tokenizers", None):
        names = [names] if _is_path(names) else names
        options["tokenizers"] = [Path(n).name if os.path.exists(n) else str(n) for n in names]
    parts += [f"{name}={cache.plain(value)!r}" for name, value in options.items()]
    return f"report.make({', '.join(parts)})"


def paths(sources: list[tuple[str | None, Any]]) -> list[str]:
    return [os.path.expanduser(source) for _, source in sources if _is_path(source)]


def _counts(source: Any, reading: dict[str, Any]) -> pd.Series:
    options = {key: reading[key] for key in ("column", "encoding", "sheet") if key in reading}
    found = corpora.counts(source, spectrum=reading["format"] == "spectrum" or None, **options)
    found.attrs["name"] = Path(source).name
    return found


def _in_memory(source: Any) -> Input:
    if isinstance(source, corpora.Corpus):
        about = source.name, source.label, [*source.notes], source.column, source.origin
        return corpora.Corpus(source, *about)
    if isinstance(source, pd.Series) and source.dtype.kind in "iuf":
        ranked(source, whole=True)
        counts = source[source > 0].astype(int).sort_values(ascending=False, kind="stable")
        if counts.index.inferred_type == "string":
            counts = counts.groupby(level=0, sort=False).sum().rename_axis("word")
        counts.attrs = {"name": "counts", "notes": source.attrs.get("notes", [])}
        return counts
    check_documents(source)
    docs = list(source) if hasattr(source, "__iter__") else [source]
    docs = ["" if pd.api.types.is_scalar(doc) and pd.isna(doc) else doc for doc in docs]
    if not all(isinstance(doc, str) for doc in docs):
        raise InputError("A source must be a name, a path, documents as strings, or counts.")
    if any(_SURROGATE.search(doc) for doc in docs if not doc.isascii()):
        raise InputError("A document holds half of a surrogate pair. Repair or remove it.")
    filled = [unicodedata.normalize("NFC", doc) for doc in docs if doc.strip()]
    notes = [f"{len(docs) - len(filled):,} empty row(s) passed over"] * (len(docs) > len(filled))
    origin = f"in memory; {len(filled):,} documents"
    return corpora.Corpus(filled, "corpus", f"corpus ({origin})", notes, origin=origin)


def name_of(item: Input) -> str:
    return item.attrs["name"] if isinstance(item, pd.Series) else item.name


def _rename(item: Input, name: str) -> None:
    if isinstance(item, pd.Series):
        item.attrs["name"] = name
    else:
        item.name = name


def read(
    sources: list[tuple[str | None, Any]],
    by: str | int | None,
    limit: int | None,
    seed: int,
    reading: dict[str, Any],
) -> list[Input]:
    """Every corpus, each under a name of its own."""
    for key in reading:
        check_choice("option", key, corpora.READING)
    if reading.get("format") is not None:
        check_choice("format", reading["format"], (*corpora.FORMATS, "counts", "spectrum"))
    for key in ("skip_rows", "strip_html"):
        if reading.get(key) and not any(_is_path(source) for _, source in sources):
            raise InputError(f"{key} is for reading files. Give it to corpora.load.")
    counted = reading.get("format") in ("counts", "spectrum")
    if counted and (by, limit) != (None, None):
        raise InputError("by=... and limit=... need documents, and a list of counts has none.")
    if by is not None:
        if len(sources) > 1 or not _is_path(sources[0][1]):
            raise InputError("by=... takes one table. To join several, name their folder.")
        groups = corpora.groups(sources[0][1], by, limit, seed, **reading)
        if len(groups) > MOST_CORPORA:
            raise InputError(
                f"by={by!r} has {len(groups):,} values, and a report takes {MOST_CORPORA}. Name a "
                "column of labels."
            )
        return [*groups]
    for _, source in sources:
        if _is_path(source) and not counted:
            corpora.stream(source, limit, **reading)  # finds every source, and reads none
    found: list[Input] = []
    for _, source in progress.bar("Reading", sources):
        if not counted and (arm := arms.opened(source, limit)) is not None:
            found.append(arm)
        elif not _is_path(source):
            found.append(_in_memory(source))
        else:
            found.append(
                _counts(source, reading)
                if counted
                else corpora.load(source, limit, seed, **reading)
            )
    names = [name or name_of(item) for (name, _), item in zip(sources, found, strict=True)]
    times, taken = Counter(names), set()
    for place, ((_, source), item, name) in enumerate(zip(sources, found, names, strict=True), 1):
        if times[name] > 1 and _is_path(source):  # as for human/train.txt and model/train.txt
            name = str(Path(Path(source).parent.name, name))
        while name in taken:
            name = f"{name} ({place})"
        taken.add(name)
        _rename(item, name)
    return found


def with_reference(
    sources: list[tuple[str | None, Any]], reference: Any, by: Any
) -> list[tuple[str | None, Any]]:
    """The sources, and last a reference that is a file or a corpus of its own."""
    if reference is None or by is not None:
        return sources
    if not _is_path(reference):
        raise InputError("reference must be the name of one of the corpora, or a file.")
    there = [name or source for name, source in sources if name or _is_path(source)]
    new = os.path.exists(reference) or (len(sources) == 1 and str(reference) not in map(str, there))
    if new and outputs.real(reference) not in map(outputs.real, there):
        return [*sources, (None, reference)]
    return sources


def reference_first(
    read: list[Input], sources: list[tuple[str | None, Any]], reference: Any
) -> list[corpora.Corpus]:
    """A reference goes by its name or its source; or else without its case and ending."""
    corpus = [item for item in read if isinstance(item, corpora.Corpus)]
    if len(corpus) < len(read):
        raise InputError("reference=... needs documents, and a list of counts has none.")
    wanted, names = str(reference), [docs.name for docs in corpus]
    paths = [outputs.real(s) if _is_path(s) and len(sources) > 1 else None for _, s in sources]
    stems = [name.casefold() for name in names], [Path(name).stem.casefold() for name in names]
    tries: list[tuple[Any, list[Any]]] = [
        (wanted, names),
        (outputs.real(wanted), paths),
        *((wanted.casefold(), s) for s in stems),
    ]
    place = next((known.index(key) for key, known in tries if known.count(key) == 1), None)
    if place is None:
        check_choice("reference", wanted, names)
    if len(corpus) < 2:
        raise InputError("reference=... needs another corpus to set against it.")
    return [corpus.pop(place or 0), *corpus]
