"""The arms of an emulation: a model's text at one setting each, and the folder that keeps them.

Nothing here generates text. An ``Emulation`` is known by its ``settings`` and its ``table``.
"""

import io
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tokenlaws import corpora
from tokenlaws.report import _outputs
from tokenlaws.support import cache, outputs, stored
from tokenlaws.support.errors import InputError
from tokenlaws.support.flags import verbatim

HUMAN, PAGE = "human", "report.html"
_NAMED = re.compile(r"(?i)temperature[ _=-]?(\d{1,3}(?:\.\d+)?)(?:\.[a-z]\w*)*").fullmatch


class Arm(corpora.Corpus):
    """A model's documents. ``rows`` has the empty ones too, with each prompt and ending."""

    def __init__(self, settings: dict[str, Any], rows: pd.DataFrame) -> None:
        self.settings, self.temperature = settings, settings["decoding"]["temperature"]
        self.rows = rows.assign(text=[unicodedata.normalize("NFC", doc) for doc in rows.text])
        folder = os.path.isabs(settings["model"])  # a page names no folder of the user's
        self.model = Path(settings["model"]).name if folder else settings["model"]
        name, origin = f"temperature {self.temperature}", f"written by {self.model}"
        docs = [doc for doc in self.rows.text if doc.strip()]
        notes = [f"{len(rows) - len(docs):,} row(s) with no text"] * (len(rows) > len(docs))
        super().__init__(docs, name, f"{name} ({origin})", notes, origin=origin)


def temperature(docs: corpora.Corpus) -> float | None:
    """An arm's own, or that of a corpus which the user has named like ``temperature 0.7``."""
    if isinstance(docs, Arm):
        return docs.temperature
    return float(found[1]) if (found := _NAMED(docs.name)) else None


def apart_from_temperature(docs: corpora.Corpus) -> str | None:
    """An arm's other settings that decide its text, as one value."""
    if not isinstance(docs, Arm):
        return None
    decoding = docs.settings["decoding"] | {"temperature": None}
    return cache.key(docs.settings | {"decoding": decoding, "batch_size": None})


def _facts(path: Any) -> dict[str, Any]:
    """What this package wrote in a Parquet file's metadata. Empty for any other file."""
    with suppress(OSError, ValueError, TypeError, KeyError, pa.ArrowException):
        if os.path.isfile(path):
            return dict(stored.about(pq.read_schema(Path(path).resolve()).empty_table()))
    return {}


def opened(source: Any, limit: int | None) -> corpora.Corpus | None:
    """An ``Emulation``, or a file of :func:`save`, up to ``limit`` rows. None for other sources."""
    if not isinstance(source, str | os.PathLike):
        is_emulation = hasattr(source, "shards") and hasattr(source, "settings")
        return Arm(source.settings, source.table()[:limit]) if is_emulation else None
    if "file" not in (facts := _facts(path := Path(os.path.expanduser(source)))):
        return None
    rows = stored.read(path).to_pandas()
    if "settings" in facts:
        return Arm(facts["settings"], rows[:limit])
    origin = facts["origin"] + f", cut to {limit or 0:,}" * (len(rows[:limit]) < len(rows))
    label = f"{HUMAN} ({origin})"
    return corpora.Corpus(rows.text[:limit], HUMAN, label, facts["notes"], facts["column"], origin)


def _files(temperatures: Iterable[float]) -> list[str]:
    return [f"{HUMAN}.parquet", *(f"temperature-{float(t)}.parquet" for t in temperatures)]


def check_folder(
    output: str,
    temperatures: Iterable[float],
    sources: Sequence[str],
    export: str | None = None,
    *,
    model: str = "",
    docs: Sequence[str] = (),
    force: bool = False,
) -> outputs.Folder:
    """Refuse to replace a user's file, or the text of another model or corpus.

    Call it before any text is generated, and give :func:`save` the folder that it returns.
    """
    folder = outputs.Folder(output, "emulate", sources, {"model": model}, force)
    folder.check(_files(temperatures))
    originals = outputs.real(output) / _files([])[0]
    if originals.exists() and not force:
        # A larger limit extends the sample, so one corpus gives samples that hold each other.
        earlier, now = set(stored.read(originals)["text"].to_pylist()), set(docs)
        if not (earlier <= now or now <= earlier):
            raise InputError(f"{originals} comes from another corpus or sample. {outputs.FORCE}")
    _outputs.check(sources, os.path.join(output, PAGE), export, force)
    return folder


def check_originals(docs: corpora.Corpus, rule: str, prompt_words: int) -> list[str]:
    """Refuse a sample that is too small for a report. The cautions on it, as sentences."""
    from tokenlaws import cautions, description

    text = description.read(docs, rule)
    rest = text.without_copies
    left = np.zeros(0) if not (rest and rest.uncut) else rest.uncut.lengths - prompt_words
    left = left[left > 0]
    if len(left) < description.LEAST_DOCUMENTS or left.sum() < description.LEAST_WORDS:
        raise InputError(
            f"{verbatim(docs.name)} is too small: apart from copies and openings, it has "
            f"{left.sum():,.0f} words in {len(left):,} document(s). The report needs "
            f"{description.LEAST_WORDS:,} words in {description.LEAST_DOCUMENTS} documents."
        )
    found = cautions.sentences(description.check(text, rest), copies="the report leaves those out")
    return [f"In the sample, {parts[0][1]}, so {then}." for _, parts, then in found]


def save(
    folder: outputs.Folder | str, docs: corpora.Corpus, emulations: Sequence[Any]
) -> tuple[list[Path], int]:
    """Write the originals and each arm. Their paths, and how many earlier arms were removed."""
    if isinstance(folder, str):
        folder = outputs.Folder(folder, "emulate", experiment={"model": ""})
    about = {"origin": f"{docs.name}, {docs.origin}", "notes": docs.notes, "column": docs.column}
    parts = [(pd.DataFrame({"document": range(len(docs)), "text": docs}), about)]
    parts += [(written.table(), {"settings": written.settings}) for written in emulations]
    names = _files(written.settings["decoding"]["temperature"] for written in emulations)
    files = {}
    for name, (rows, facts) in zip(names, parts, strict=True):
        table = stored.seal(pa.table(rows.to_dict("list")), {"file": name, **facts})
        pq.write_table(table, content := io.BytesIO(), compression="zstd")
        files[name] = content.getvalue()
    removed, place = folder.write(files), outputs.real(folder.path)
    if outputs.Page(place / PAGE).is_own():  # no page outlives the text that it describes
        (place / PAGE).unlink()
    return [place / name for name in names], len(removed)
