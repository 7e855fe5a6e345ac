"""Apply a word rule to each distinct piece of text once.

A batch of documents is cleaned, and cut at the ASCII characters that always end a word. Arrow
numbers the distinct pieces, of which ordinary text has few, and only those go through the rule.
Arrow sees nothing but bytes, so its idea of Unicode cannot change a word.

Counting needs no order, so the distinct pieces of many batches are pooled before they go through
the rule.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, pairwise

import numpy as np
import pyarrow as pa

from tokenlaws.support.counts import Ids, Integers
from tokenlaws.support.pieces import ahead, between, spelt_out
from tokenlaws.words._rules import Rule

BATCH = 2**23  # characters given to Arrow at once
CHUNK = 2**19  # characters given to the rule at once, whose words become Python strings
_THREADS = 2  # more would only wait for Python's lock
_END = "A"  # a word under every rule, and absent from lower-cased text


Group = tuple[list[bytes], list[int]]  # some chunks, and the number of the document of each


def _pooled(tallies: Iterator[pa.StructArray]) -> Iterator[tuple[pa.Array, np.ndarray]]:
    """The distinct pieces and their counts, from as many tallies at a time as fill two batches."""
    for first in tallies:
        held, size = [first], first.nbytes
        while size < 2 * BATCH and (more := next(tallies, None)):
            held.append(more)
            size += more.nbytes
        distinct, times = pa.concat_arrays(held).flatten()
        coded = distinct.dictionary_encode()
        yield coded.dictionary, np.bincount(coded.indices.to_numpy(), times.to_numpy())


class Reader:
    """Numbers words in the order of their first appearance."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._stop = re.compile(f"[ \t\n\r{rule.stops}]").search
        breaks = f" \t\r{rule.breaks}".encode()
        self._table = bytes.maketrans(breaks, b"\n" * len(breaks)).lower()
        self._ids: defaultdict[str, int] = defaultdict(count().__next__, {_END: -1})

    @property
    def vocabulary(self) -> list[str]:
        return list(self._ids)[1:]

    def _chunks(self, doc: str) -> Iterator[str]:
        start = 0
        while stop := self._stop(doc, start + CHUNK):
            yield doc[start : stop.start()]
            start = stop.start()
        yield doc[start:]

    def _groups(self, docs: Iterable[str], most: int) -> Iterator[Group]:
        chunks, documents, size = [], [], 0
        for number, doc in enumerate(docs):
            for chunk in self._chunks(doc) if len(doc) > CHUNK else (doc,):
                clean = chunk if chunk.isascii() else self._rule.clean(chunk)  # the table lowers it
                chunks.append(clean.encode("utf-8", "surrogatepass"))
                documents.append(number)
                if (size := size + len(chunks[-1]) + 50) > most:  # a tiny chunk costs memory too
                    yield chunks, documents
                    chunks, documents, size = [], [], 0
        if chunks:
            yield chunks, documents

    def _pieces(self, chunks: list[bytes]) -> tuple[pa.Array, Integers]:
        """Every piece, which ends in its own line break, and the byte at which each starts."""
        text = b"\n".join([*chunks, b""]).translate(self._table)
        offsets = np.flatnonzero(np.append(True, np.frombuffer(text, np.uint8) == ord("\n")))
        return between(text, offsets), offsets

    def batches(self, docs: Iterable[str]) -> Iterator[tuple[Integers, Ids, Integers]]:
        """For some chunks at a time: the document of each, their words' ids, and their lengths."""

        def number(group: Group) -> tuple[list[int], pa.DictionaryArray, Integers]:
            chunks, documents = group
            pieces, offsets = self._pieces(chunks)
            edges = np.searchsorted(offsets, np.cumsum([0, *(len(chunk) + 1 for chunk in chunks)]))
            return documents, pieces.dictionary_encode(), edges

        for documents, coded, edges in ahead(number, self._groups(docs, BATCH), _THREADS, _THREADS):
            yield np.array(documents), *spelt_out(coded, self._words(coded.dictionary), edges)

    def counts(self, docs: Iterable[str]) -> Integers:
        """How often each word of ``vocabulary`` occurs."""

        def tally(group: Group) -> pa.StructArray:
            return self._pieces(group[0])[0].value_counts()

        totals = np.zeros(0)
        for pieces, times in _pooled(
            ahead(tally, self._groups(docs, BATCH // 2), _THREADS, _THREADS)
        ):
            words = self._words(pieces)
            weights = np.repeat(times, words.value_lengths())
            more = np.bincount(words.values, weights, len(totals))
            totals = np.pad(totals, (0, len(more) - len(totals))) + more
        return totals.astype(np.int64)

    def _words(self, pieces: pa.Array) -> pa.LargeListArray:
        """The ids of the words in each piece."""
        _, offsets, text = pieces.buffers()
        starts = np.frombuffer(offsets, np.int64, len(pieces) + 1)
        cuts = np.unique([0, *starts[1:][np.diff(starts // CHUNK) > 0], starts[-1]]).tolist()
        found = np.concatenate([self._spell(text[a:b].to_pybytes()) for a, b in pairwise(cuts)])
        ends = np.flatnonzero(found < 0)
        edges = np.append(0, ends - np.arange(len(ends)))  # once the -1s are gone
        return pa.LargeListArray.from_arrays(edges, found[found >= 0])

    def _spell(self, pieces: bytes) -> Ids:
        """The ids of the pieces' words, with -1 after each piece."""
        text = pieces.decode("utf-8", "surrogatepass")
        found = self._rule.find(text.replace("\n", f" {_END} "))
        return np.fromiter(map(self._ids.__getitem__, found), np.int32, len(found))
