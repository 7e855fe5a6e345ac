"""The arms of an emulation: a model's text at one setting each, and the folder that keeps them.

Nothing here generates text. An ``Emulation`` is known by its ``settings`` and its ``table``.
"""

import io
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tokenlaws import corpora
from tokenlaws.report import _tidying
from tokenlaws.support import cache, outputs, stored
from tokenlaws.support.errors import InputError

HUMAN, PAGE, _ORIGINALS = "human", "report.html", "human.parquet"


@runtime_checkable
class Emulation(Protocol):
    """What ``generation.emulate`` returns."""

    @property
    def settings(self) -> dict[str, Any]:
        """All that decided the text."""

    def table(self) -> pd.DataFrame:
        """One row for each prompt."""


class Arm(corpora.Corpus):
    """A model's documents, without its refusals and empty replies.

    Attributes:
        rows: One for each ``prompt``: its ``text``, its ``stop``, and whether it was ``refused``.
        model: The model's Hub id, or else its name without any folder.
        maker: A digest of the settings other than the temperature.
    """

    def __init__(self, settings: dict[str, Any], rows: pd.DataFrame, clean: bool) -> None:
        self.settings, self.temperature = settings, settings["decoding"]["temperature"]
        self.model = re.sub(r"^(?![\w-]+/[^/]+$).*[/\\](?=.)", "", settings["model"])
        varying = dict.fromkeys(["temperature", "decoding", "batch_size", "warnings"])
        self.maker = cache.key(settings | varying, settings["decoding"] | varying)

        texts, notes = _tidying.cleaned(rows.text, clean)
        refused = (rows.stop == "refusal") | rows.get("refused", False)
        if settings.get("instruction"):
            from tokenlaws.likeness import refuses  # slow to import, and not always needed

            refused |= rows.text.map(refuses).notna() & rows.prompt.map(refuses).isna()
        self.rows = rows.assign(
            text=pd.Series(texts, rows.index).mask(refused, ""), refused=refused
        )
        name = f"temperature {self.temperature}"
        docs = filter(str.strip, self.rows.text)
        super().__init__(docs, name, name, notes, origin=f"written by {self.model}")


def _facts(path: Path) -> dict[str, Any]:
    """What this package wrote in a Parquet file's metadata. Empty for any other file."""
    with suppress(OSError, ValueError, TypeError, KeyError, pa.ArrowException):
        if path.is_file():
            return dict(stored.about(pq.read_schema(path).empty_table()))
    return {}


def opened(source: object, limit: int | None, clean: bool) -> corpora.Corpus | None:
    """An ``Emulation``, or a file of :func:`save`, up to ``limit`` rows. None for other sources."""
    if isinstance(source, Emulation):
        return Arm(source.settings, source.table()[:limit], clean)
    if not isinstance(source, outputs.Place) or "file" not in (
        facts := _facts(outputs.real(source))
    ):
        return None
    rows = stored.read(outputs.real(source)).to_pandas()[:limit]
    if "settings" in facts:
        return Arm(facts["settings"], rows, clean)
    return corpora.Corpus(rows.text, HUMAN, facts["origin"], facts["notes"], facts["column"])


def _file(temperature: float) -> str:
    return f"temperature-{float(temperature)}.parquet"


def check_folder(
    output: str,
    temperatures: Iterable[float],
    sources: Sequence[str],
    export: str | None = None,
    *,
    model: str,
    docs: Sequence[str],
    force: bool = False,
) -> outputs.Folder:
    """Refuse to replace a user's file, or the text of another model or corpus.

    Call it before any text is generated, and give :func:`save` the folder that it returns.
    """
    from tokenlaws.report import _inputs

    folder = outputs.Folder(output, "emulate", sources, {"model": model}, force)
    folder.check([_ORIGINALS, *map(_file, temperatures)])
    originals = outputs.real(output) / _ORIGINALS
    if originals.exists() and not force:
        # A larger limit extends the sample, so one corpus gives samples that hold each other.
        earlier = set(stored.read(originals)["text"].to_pylist())
        if not (earlier.issubset(docs) or earlier.issuperset(docs)):
            raise InputError(f"{originals} comes from another corpus or sample. {outputs.FORCE}")
    _inputs.check_outputs(sources, os.path.join(output, PAGE), export, force)
    return folder


def check_originals(docs: corpora.Corpus, rule: str, prompt_words: int) -> list[str]:
    """Refuse a sample that is too small for a report. The doubts about it, as sentences."""
    from tokenlaws import description

    text = description.read(docs, rule)
    rest = text.without_copies
    lengths = [n - prompt_words for n in rest.encoded.lengths] if rest and rest.encoded else []
    lengths = [length for length in lengths if length > 0]
    if len(lengths) < description.LEAST_DOCUMENTS or sum(lengths) < description.LEAST_WORDS:
        raise InputError(
            f"{docs.name} is too small. Apart from duplicates and openings, the report needs "
            f"{description.LEAST_WORDS:,} words in {description.LEAST_DOCUMENTS} documents."
        )
    return [*description.doubts(text).values()]


def _parquet(name: str, rows: pd.DataFrame, **facts: object) -> bytes:
    table, content = pa.table(rows.to_dict("list")), io.BytesIO()
    pq.write_table(stored.seal(table, {"file": name, **facts}), content, compression="zstd")
    return content.getvalue()


def save(folder: outputs.Folder, docs: corpora.Corpus, emulations: Sequence[Emulation]) -> int:
    """Write the originals and each arm. Returns how many earlier arms were removed."""
    rows = pd.DataFrame({"document": range(len(docs)), "text": docs})
    about = {"origin": f"{docs.name}, {docs.origin}", "notes": docs.notes, "column": docs.column}
    files = {_ORIGINALS: _parquet(_ORIGINALS, rows, **about)}
    for written in emulations:
        name = _file(written.settings["decoding"]["temperature"])
        files[name] = _parquet(name, written.table(), settings=written.settings)
    removed = len(folder.write(files))
    # The first release kept no list of its files, so only their metadata says that they are arms.
    for path in outputs.real(folder.path).glob("temperature-*.parquet") if folder.force else ():
        if path.name not in files and _facts(path).get("file") == path.name:
            path.unlink()
            removed += 1
    return removed
