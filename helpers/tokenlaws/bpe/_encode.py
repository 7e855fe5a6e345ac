"""Cut text into the ids that a tokeniser gives, by the fastest way that suits it.

``gigatoken`` takes byte-level BPE with a standard pattern. The kernels below take the other
tokenisers that a run exports, and ``tokenizers`` itself takes the rest.

In the kernels, tokens lie in the cells as in ``_kernel``. Each merge has a queue of the places
where its pair was seen. The pair appears only when the later of its tokens is made, so one pass
over the merges empties every queue, and each queue is in order from left to right.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from tokenlaws.bpe import _export, _rules, _special
from tokenlaws.bpe._form import form_of
from tokenlaws.bpe._rules import Cells, Integers
from tokenlaws.support.compiled import kernel

Ids = NDArray[np.int32]
Batch = tuple[Ids, Integers]  # the ids of some documents, and the number in each
_WORTH_PREPARING = 100_000  # characters
compiled = kernel(nogil=True)


def batches(tokenizer: Tokenizer, docs: list[str]) -> Iterator[Batch]:
    """The ids of some documents at a time, and the length of each."""
    form = form_of(tokenizer) if sum(map(len, docs)) >= _WORTH_PREPARING else None
    added = tokenizer.get_added_tokens_decoder().values()
    if form and form.standard and not any(token.single_word for token in added):  # it ignores that
        with suppress(RuntimeError, TypeError):  # the vocabulary lacks a byte, or the text is bad
            return iter([_by_gigatoken(tokenizer, docs)])
    parts = form and _export.recognise(tokenizer, form)
    if parts and not (parts.special and any(map(_special.finder(parts.special).search, docs))):
        return _by_kernels(parts, docs)
    return _by_tokenizers(tokenizer, docs)


def _by_gigatoken(tokenizer: Tokenizer, docs: list[str]) -> Batch:
    import awkward
    import gigatoken

    ids = gigatoken.Tokenizer(tokenizer).encode_batch(docs)
    return np.asarray(awkward.flatten(ids)).view(np.int32), np.asarray(awkward.num(ids))


def _by_tokenizers(tokenizer: Tokenizer, docs: list[str]) -> Iterator[Batch]:
    for start in range(0, len(docs), 500):
        batch = tokenizer.encode_batch_fast(docs[start : start + 500], add_special_tokens=False)
        ids = np.fromiter(chain.from_iterable(doc.ids for doc in batch), np.int32)
        yield ids, np.fromiter(map(len, batch), np.int64)


def _by_kernels(parts: _export.Parts, docs: list[str]) -> Iterator[Batch]:
    tokens = {token: i for i, token in enumerate(parts.tokens())}
    pairs = np.array([(tokens[a], tokens[b]) for a, b in parts.merges], np.int64).reshape(-1, 2)
    base, unknown = len(parts.alphabet), len(tokens)
    ids = np.full(_rules.END + 1, unknown, np.uint32)
    ids[list(map(ord, parts.alphabet))] = np.arange(base)
    ids[_rules.STOP], ids[_rules.END] = unknown + 1, unknown + 2
    widths, table = np.array([*map(len, tokens), 1, 1, 1]), _index(pairs)
    for batch in _rules.batches(docs):
        points = parts.form.symbols(batch)
        cells = ids.take(np.append(np.uint32(_rules.STOP), points))
        unseen = points[cells[1:] == unknown]
        _merge(cells, widths, pairs, table, base)
        stream, ends = _read(cells, widths)
        if parts.special and len(unseen):
            stream, ends = _spell(stream, ends, unseen, unknown)
        yield stream, np.diff(ends, prepend=0)


def _spell(stream: Ids, ends: Integers, unseen: Cells, unknown: int) -> Batch:
    """Put its bytes in the place of each unseen character. Byte 128 has the id ``unknown``."""
    repeats = np.ones(len(stream), np.int64)
    repeats[stream == unknown] = 2 + np.searchsorted([0x800, 0x10000], unseen, "right")
    stream = np.repeat(stream, repeats)
    spelt = np.frombuffer(unseen.tobytes().decode("utf-32-le").encode(), np.uint8)
    stream[stream == unknown] += spelt - 128
    return stream, np.append(0, np.cumsum(repeats))[ends]


@compiled
def _slot(table: Integers, left: int, right: int) -> int:
    """The row of a hash table of (pair, merge) that has this pair, or else holds -1."""
    pair = np.int64(left) << 32 | np.int64(right)
    row = ((left * _rules.MIX + right) * _rules.MIX >> 32) & (len(table) - 1)
    while table[row, 0] != pair and table[row, 0] >= 0:
        row = (row + 1) & (len(table) - 1)
    return row


@compiled
def _index(pairs: Integers) -> Integers:
    table = np.full((1 << int(np.log2(len(pairs) + 1) + 3), 2), -1, np.int64)
    for merge, (left, right) in enumerate(pairs):
        slot = _slot(table, left, right)
        table[slot, 0], table[slot, 1] = left << 32 | right, merge
    return table


@compiled
def _merge(cells: Cells, widths: Integers, pairs: Integers, table: Integers, base: int) -> None:
    # The queues are linked lists of (place, next entry). Entry m is the head of merge m's.
    queues = np.empty((len(pairs) + 3 * len(cells), 2), np.int64)
    tails, used = np.arange(len(pairs)), len(pairs)

    def note(place: int, left: int, right: int, used: int) -> int:
        merge = table[_slot(table, left, right), 1]
        if merge >= 0:
            queues[used, 0], queues[tails[merge], 1], tails[merge] = place, used, used
        return used + (merge >= 0)

    for place in range(len(cells) - 1):
        used = note(place, cells[place], cells[place + 1], used)
    for merge in range(len(pairs)):
        left, right, new, entry = pairs[merge, 0], pairs[merge, 1], base + merge, merge
        while entry != tails[merge]:
            entry = queues[entry, 1]
            place = queues[entry, 0]
            if cells[place] == left and cells[place + widths[left]] == right:
                end, before = place + widths[new], cells[place - 1]
                cells[place] = cells[place + widths[left]] = cells[end - 1] = new
                used = note(place - widths[before], before, new, used)
                used = note(place, new, cells[end], used)


@compiled
def _read(cells: Cells, widths: Integers) -> Batch:
    """The ids without the stops, and where each document ends."""
    stream, ends = np.empty(len(cells), np.int32), np.empty(len(cells), np.int64)
    place = length = documents = 0
    while place < len(cells):
        token = cells[place]
        stream[length], ends[documents] = token, length
        length += token < len(widths) - 2
        documents += token == len(widths) - 1
        place += widths[token]
    return stream[:length].copy(), ends[:documents]
