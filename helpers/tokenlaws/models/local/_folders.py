"""Where shards lie: one folder for each corpus and settings, which holds nothing else.

A corpus is read as a stream, so its digest is known only at the end. Until then its new shards
wait in ``SETTINGS-unfinished``, and then they are gathered in ``SETTINGS-CORPUS``. A shard that
still lacks some documents waits there too, under the suffix ``.part``.

A shard's name says which originals it continues, and its facts hold a digest of each. So whatever
any folder of these settings holds, a whole shard or one document, is copied and not made again.
In format 1 the folder was named by the settings and the batch size alone.
"""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa

from tokenlaws.models import _prompts
from tokenlaws.models.local._settings import Settings, Shard
from tokenlaws.support import cache, stored
from tokenlaws.support.errors import InputError

FORMAT = 2  # of a folder's key
_SIGNS_OF_REASONING = ("think>", "thinking>", "enable_thinking", "[THINK]", "<|channel|>")


class Folders:
    """The stored shards of one set of settings, for a model with this chat ``template``."""

    def __init__(self, settings: Settings, template: str) -> None:
        self.settings = settings
        self.root = cache.folder("generated")
        self.deciding = asdict(settings)
        del self.deciding["batch_size"]
        # An option that is not used is no part of the key, so text from before it is still found.
        if not settings.decoding.min_p:
            del self.deciding["decoding"]["min_p"]
        if not settings.padding:
            del self.deciding["padding"]
        if not settings.instruction:
            del self.deciding["instruction"]
        elif any(sign in template for sign in _SIGNS_OF_REASONING):
            self.deciding["reasoning"] = "left out"  # text stored without this holds the reasoning
        self.key = cache.key(FORMAT, self.deciding)
        self.unfinished = self.root / f"{self.key}-unfinished"
        for folder in self.root.iterdir():
            cache.sweep(folder)

    def name(self, index: int, docs: list[str]) -> str:
        """A shard's file name. Prompts that are not cut at spaces are part of it."""
        length, cleaned = self.settings.prompt_words, self.settings.clean_prompts
        unspaced = [
            opening
            for doc in docs
            if (opening := _prompts.prompt(doc, length, cleaned))
            != _prompts.spaced(doc, length, cleaned)
        ]
        return f"{index:06d}-{cache.key(docs, unspaced) if unspaced else cache.key(docs)}.parquet"

    def _tables(self, pattern: str) -> Iterator[tuple[Path, pa.Table]]:
        """The files of these settings whose names match, each checked for damage."""
        # Another process may gather a shard at any time, so look where it goes only afterwards.
        for folders in (self.unfinished.name, f"{self.key}-*", "?" * len(self.key)):
            for path in self.root.glob(f"{folders}/{pattern}"):
                with suppress(FileNotFoundError):
                    table = stored.read(path)
                    batch = {"batch_size": stored.about(table)["settings"]["batch_size"]}
                    if path.parent.name.startswith((self.key, cache.key(1, self.deciding | batch))):
                        yield path, table

    def find(self, name: str) -> Path | None:
        """A whole shard of this name."""
        return next((path for path, _ in self._tables(name)), None)

    def begin(self, index: int, docs: list[str]) -> Shard:
        """A shard with the documents that an interrupted run, or another corpus, has finished."""
        originals = dict(enumerate(docs, index * self.settings.shard_size))
        lines = {}
        for path, table in self._tables(f"{index:06d}-*"):
            facts = stored.about(table)
            digests = facts.get("originals", [])
            if path.name == self.name(
                index, docs[: len(table)]
            ):  # earlier releases kept no digests
                digests = map(cache.key, docs)
            for line, digest in zip(table.to_pylist(), digests, strict=False):
                if digest == cache.key(originals.get(line["document"])):
                    lines[line["document"]] = line | {
                        "cpu_seconds": facts["cpu_seconds"] / len(table)
                    }
        return Shard(self.settings, index, self.name(index, docs), originals, lines)

    def store(self, shard: Shard) -> None:
        """Write the documents that a shard has so far."""
        numbers = sorted(shard.lines)
        if not numbers:
            return
        table = pa.Table.from_pylist([shard.lines[number] for number in numbers])
        facts = {
            "settings": asdict(self.settings),
            "cpu_seconds": sum(table["cpu_seconds"].to_pylist()),
            "originals": [cache.key(shard.originals[number]) for number in numbers],
        }
        table = stored.seal(table.drop_columns("cpu_seconds"), facts)
        whole = self.unfinished / shard.name
        if len(numbers) < len(shard.originals):
            stored.write(table, whole.with_suffix(".part"))
        else:
            stored.write(table, whole)
            whole.with_suffix(".part").unlink(missing_ok=True)

    def gather(self, names: list[str]) -> list[Path]:
        """The paths of a whole corpus's shards, in a folder of their own."""
        folder = self.root / f"{self.key}-{cache.key(names)}"
        try:
            for name in names:
                while not (folder / name).exists() and (source := self.find(name)):
                    with (
                        suppress(FileNotFoundError),  # another process has just moved it
                        cache.writing(folder),
                        cache.atomic(folder / name) as draft,
                    ):
                        shutil.copy2(source, draft)
                with suppress(OSError):
                    (self.unfinished / name).unlink()
                    self.unfinished.rmdir()  # once it is empty
        except InputError:  # a read-only cache: the shards can be read where they are
            return [self.find(name) or folder / name for name in names]
        return [folder / name for name in names]
