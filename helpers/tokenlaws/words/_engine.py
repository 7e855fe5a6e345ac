"""Apply a word rule to each distinct piece of text once.

A batch of documents is cleaned, and cut at the ASCII characters that always end a word. Arrow
numbers the distinct pieces, of which ordinary text has few, and only those go through the rule.
Arrow sees nothing but bytes, so its idea of Unicode cannot change a word.

Counting needs no order, and so takes two short cuts. A piece of up to eight bytes, as most are, is
read as one number, and sorting numbers is faster than hashing bytes. And the distinct pieces of
many batches are pooled before they go through the rule.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tokenlaws.words._rules import Rule

BATCH = 2**23  # characters given to Arrow at once
CHUNK = 2**19  # characters given to the rule at once, whose words become Python strings
_THREADS = 2  # more would only wait for Python's lock
_SPACES = np.frombuffer(b" " * 8, np.uint64)[0]
T = TypeVar("T")
_END = "A"  # a word under every rule, and absent from lower-cased text


@dataclass(frozen=True)
class Batch:
    """Some chunks of documents, as pieces.

    Attributes:
        documents: For each chunk, the number of its document.
        edges: Where each chunk starts in ``pieces``, and where the last ends.
        pieces: Every piece in order, as the number of a distinct one.
        sizes: The number of words in each distinct piece.
        words: The ids of those words, one distinct piece after another.
    """

    documents: NDArray[np.int64]
    edges: NDArray[np.int64]
    pieces: NDArray[np.int32]
    sizes: NDArray[np.int64]
    words: NDArray[np.int32]

    def ids(self) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """Every word's id in order, and the number of words in each chunk."""
        spelt = pa.LargeListArray.from_arrays(np.append(0, np.cumsum(self.sizes)), self.words)
        found = spelt.take(self.pieces)
        return found.flatten().to_numpy(), np.diff(found.offsets.to_numpy()[self.edges])


def _binary(text: Any, offsets: NDArray[np.int64]) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


def _pieces(chunks: list[bytes], table: bytes) -> tuple[bytes, NDArray[np.int64]]:
    """The text, and where each piece starts and the last ends. Each ends in its own line break.

    Spare bytes at the end let eight be read from the start of any piece.
    """
    text = b"\n".join([*chunks, b"-" * 8]).translate(table)
    starts = np.ones(len(text) - 7, np.bool_)
    np.equal(np.frombuffer(text, np.uint8)[:-8], ord("\n"), out=starts[1:])
    return text, np.flatnonzero(starts)


def _numbered(chunks: list[bytes], table: bytes) -> tuple[NDArray[np.int64], pa.DictionaryArray]:
    """Where each chunk's pieces start, and the pieces."""
    text, offsets = _pieces(chunks, table)
    edges = np.searchsorted(offsets, np.cumsum([0, *(len(chunk) + 1 for chunk in chunks)]))
    return edges, _binary(text, offsets).dictionary_encode()


def _tallied(chunks: list[bytes], table: bytes) -> tuple[pa.Array, NDArray[np.int64]]:
    """The distinct pieces, the short ones with spaces in front; and how often each occurs."""
    text, offsets = _pieces(chunks, table)
    spare = np.diff(offsets)
    np.subtract(9, spare, out=spare)  # of eight bytes, how many follow the piece
    long = _binary(text, offsets).take(np.flatnonzero(spare < 0)).value_counts()
    keys = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))[offsets[:-1]]
    spare <<= 3
    keys ^= _SPACES
    keys <<= spare.view(np.uint64)  # NumPy shifts a long piece out whole, which leaves no word
    keys.sort()
    ends = np.append(np.flatnonzero(keys[1:] != keys[:-1]), len(keys) - 1)
    keys, times = keys[ends], np.diff(ends, prepend=-1)
    lines = np.full((len(keys), 9), ord("\n"), np.uint8)
    lines[:, :8] = (keys ^ _SPACES).astype("<u8").view(np.uint8).reshape(-1, 8)
    short = _binary(lines.ravel(), np.arange(0, lines.size + 1, 9, dtype=np.int64))
    return pa.concat_arrays([short, long.field(0)]), np.append(times, long.field(1).to_numpy())


def _pooled(tallies: Iterable[tuple[pa.Array, Any]]) -> Iterator[tuple[pa.Array, Any]]:
    """Tallies added up, as many at a time as fill two batches."""
    rest = iter(tallies)
    for first in rest:
        held, size = [first], first[0].nbytes
        while size < 2 * BATCH and (more := next(rest, None)):
            held.append(more)
            size += more[0].nbytes
        pieces, times = zip(*held, strict=True)
        coded = pa.concat_arrays(pieces).dictionary_encode()
        yield coded.dictionary, np.bincount(coded.indices.to_numpy(), np.concatenate(times))


class Reader:
    """Numbers words in the order of their first appearance."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._stop = re.compile(f"[ \t\n\r{rule.stops}]").search
        breaks = f" \t\r{rule.breaks}".encode()
        self._table = bytes.maketrans(breaks, b"\n" * len(breaks)).lower()
        self._ids: defaultdict[str, int] = defaultdict(count().__next__, {_END: -1})

    def __len__(self) -> int:
        return len(self._ids) - 1

    @property
    def vocabulary(self) -> list[str]:
        return list(self._ids)[1:]

    def _chunks(self, doc: str) -> Iterator[str]:
        start = 0
        while stop := self._stop(doc, start + CHUNK):
            yield doc[start : stop.start()]
            start = stop.start()
        yield doc[start:]

    def _groups(self, docs: Iterable[str], most: int) -> Iterator[tuple[list[bytes], list[int]]]:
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

    def _ahead(
        self, work: Callable[[list[bytes], bytes], T], docs: Iterable[str], size: int
    ) -> Iterator[tuple[T, list[int]]]:
        """Each batch's result and documents, in order. Other threads work on the next ones."""
        waiting: deque[tuple[Future[T], list[int]]] = deque()
        with ThreadPoolExecutor(_THREADS) as pool:
            for chunks, documents in self._groups(docs, size):
                waiting.append((pool.submit(work, chunks, self._table), documents))
                if len(waiting) > _THREADS:
                    job, documents = waiting.popleft()
                    yield job.result(), documents
            for job, documents in waiting:
                yield job.result(), documents

    def batches(self, docs: Iterable[str]) -> Iterator[Batch]:
        """The documents' pieces, in order."""
        for (edges, coded), documents in self._ahead(_numbered, docs, BATCH):
            spelt = self._words(coded.dictionary)
            yield Batch(np.array(documents), edges, coded.indices.to_numpy(), *spelt)

    def counts(self, docs: Iterable[str]) -> NDArray[np.int64]:
        """How often each word of ``vocabulary`` occurs, which is then in no particular order."""
        found = np.zeros(0)
        for pieces, times in _pooled(tally for tally, _ in self._ahead(_tallied, docs, BATCH // 2)):
            sizes, words = self._words(pieces)
            more = np.bincount(words, np.repeat(times, sizes), len(self))
            found = np.pad(found, (0, len(self) - len(found))) + more
        return found.astype(np.int64)

    def _words(self, pieces: pa.Array) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """The number of words in each piece, and their ids, one piece after another."""
        _, offsets, text = pieces.buffers()
        starts = np.frombuffer(offsets, np.int64, len(pieces) + 1)
        cuts = np.unique([0, *starts[1:][np.diff(starts // CHUNK) > 0], starts[-1]]).tolist()
        found = np.concatenate([self._spell(text[a:b].to_pybytes()) for a, b in pairwise(cuts)])
        return np.diff(np.flatnonzero(found < 0), prepend=-1) - 1, found[found >= 0]

    def _spell(self, pieces: bytes) -> NDArray[np.int32]:
        """The ids of the pieces' words, with -1 after each piece."""
        text = pieces.decode("utf-8", "surrogatepass")
        found = self._rule.find(text.replace("\n", f" {_END} "))
        return np.fromiter(map(self._ids.__getitem__, found), np.int32, len(found))
