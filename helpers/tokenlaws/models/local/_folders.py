"""Where shards lie: one folder for each corpus and settings, which holds nothing else.

A corpus is read as a stream, so its digest is known only at the end. Until then its new shards
wait in ``SETTINGS-unfinished``, and then they are gathered in ``SETTINGS-CORPUS``. A shard's own
name says which documents it continues, so one that any folder of these settings holds is copied
and not made again. In format 1 the folder was named by the settings and the batch size alone.
"""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from tokenlaws.models import _prompts
from tokenlaws.models.local import _shards
from tokenlaws.support import cache, stored
from tokenlaws.support.errors import InputError

FORMAT = 2  # of a folder's key


class Folders:
    """The stored shards of one set of settings."""

    def __init__(self, settings: _shards.Settings, reasons: bool = False) -> None:
        self.settings, self.root = settings, cache.folder("generated")
        self.deciding = asdict(settings)
        del self.deciding["batch_size"]
        # An option that is not used is no part of the key, so text from before it is still found.
        if not settings.decoding.min_p:
            del self.deciding["decoding"]["min_p"]
        if not settings.padding:
            del self.deciding["padding"]
        if settings.instruction is None:
            del self.deciding["instruction"]
        elif reasons:  # shards of such a model that lack this have its reasoning in their text
            self.deciding["reasoning"] = "left out"
        self.key = cache.key(FORMAT, self.deciding)
        self.unfinished = self.root / f"{self.key}-unfinished"
        for folder in self.root.iterdir():
            cache.sweep(folder)

    def name(self, index: int, docs: list[str]) -> str:
        """A shard's file name. Prompts that are not cut at spaces are part of it."""
        how = (self.settings.prompt_words, self.settings.clean_prompts)
        cut = [p for doc in docs if (p := _prompts.prompt(doc, *how)) != _prompts.spaced(doc, *how)]
        return f"{index:06d}-{cache.key(docs, cut) if cut else cache.key(docs)}.parquet"

    def _copies(self, name: str) -> Iterator[Path]:
        # Another process may gather a shard at any time, so look where it goes only afterwards.
        yield self.unfinished / name
        for path in sorted(self.root.glob(f"*/{name}")):
            if path.parent.name.startswith(self.key) or self._has_format_1(path):
                yield path

    def _has_format_1(self, path: Path) -> bool:
        sizes = [self.settings.batch_size]
        if "-" not in path.parent.name:
            with suppress(InputError):  # if it is damaged, it may be another model's
                sizes.append(stored.about(stored.read(path))["settings"]["batch_size"])
        return any(
            path.parent.name == cache.key(1, self.deciding | {"batch_size": size}) for size in sizes
        )

    def find(self, name: str) -> Path | None:
        """A stored shard of this name. Every copy is checked for damage."""
        found = None
        for path in self._copies(name):
            with suppress(FileNotFoundError):
                stored.read(path)
                found = found or path
        return found

    def gather(self, found: list[Path]) -> list[Path]:
        """The paths of a whole corpus's shards, in a folder of their own."""
        names, first = [path.name for path in found], found[0].parent
        if "-" not in first.name and sorted(p.name for p in first.glob("*.parquet")) == names:
            return [first / name for name in names]
        folder = self.root / f"{self.key}-{cache.key(names)}"
        try:
            with cache.writing(folder):
                for path in found:
                    self._bring(path.name, folder)
        except InputError:  # a read-only cache: the shards can be read where they are
            return found
        with suppress(OSError):  # unless it holds another corpus's shards
            self.unfinished.rmdir()
        return [folder / name for name in names]

    def _bring(self, name: str, folder: Path) -> None:
        for source in self._copies(name):
            if (folder / name).exists():
                break
            with suppress(FileNotFoundError), cache.atomic(folder / name) as draft:
                shutil.copy2(source, draft)
        with suppress(OSError):
            (self.unfinished / name).unlink()
