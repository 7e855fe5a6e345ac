"""From documents to the kernel's cells, with stops where a merge may not cross."""

from collections.abc import Iterable

import numpy as np

from tokenlaws.bpe import _bytes, _pieces, _rules
from tokenlaws.bpe._form import Form
from tokenlaws.bpe._kernel import Array
from tokenlaws.bpe._rules import Cells
from tokenlaws.support.compiled import kernel
from tokenlaws.support.counts import Integers
from tokenlaws.support.errors import InputError, listed


def lay_out(docs: Iterable[str], form: Form, merges: int) -> tuple[Array, Array, str, Integers]:
    """The cells and their weights, the alphabet in code-point order, and its counts."""
    counts = np.zeros(_rules.END + 1, np.int64)
    batches: Iterable[Cells]
    if form.boundary == "none":
        docs = listed(docs)
        _rules.check_room(sum(map(len, docs)) + len(docs) + 1, 16)
        weights, groups = np.zeros(0, np.uint32), list(_rules.batches(docs))
        for group in groups:
            _tally(form.symbols(group), weights, counts)
        length = int(counts.sum())  # bytes and split digits take more cells than characters
        _rules.check_room(length + 1, 16)
        batches = map(form.symbols, groups)
    else:
        store, weights = _pieces.count(_rules.batches(docs), form)
        if form.byte_level:
            store, widths = _bytes.spell(store)
            _rules.check_room(len(store), _pieces.BYTES_EACH)
            weights = np.repeat(weights, widths)
        length, batches = len(store) - 1, [store[1:]]
        _tally(store, weights, counts)
    present = np.flatnonzero(counts[: _rules.STOP])
    if len(present) == 0:
        raise InputError("The corpus is empty: there is nothing to merge.")
    dtype = np.uint16 if len(present) + merges < 2**16 - 1 else np.uint32
    ids = np.full(len(counts), np.iinfo(dtype).max, dtype)
    ids[present] = np.arange(len(present))
    cells, start = np.empty(length + 1, dtype), 1
    cells[0] = ids[_rules.STOP]
    for points in batches:
        _translate(points, ids, cells[start:])
        start += len(points)
    return cells, weights, "".join(map(chr, present)), counts[present]


@kernel
def _tally(points: Cells, weights: Array, counts: Integers) -> None:
    for i in range(len(points)):
        counts[points[i]] += weights[i] if len(weights) else 1


@kernel
def _translate(points: Cells, ids: Array, cells: Array) -> None:
    for i in range(len(points)):
        cells[i] = ids[points[i]]
