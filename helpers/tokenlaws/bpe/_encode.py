"""Cut text into the ids that a tokeniser gives, by the fastest way that suits it.

``gigatoken`` takes byte-level BPE with a standard pattern. Where merges stay within other pieces
that we know, the tokeniser's model cuts each distinct piece once. ``tokenizers`` takes the rest.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain

import numpy as np
import pyarrow as pa
from tokenizers import Tokenizer

from tokenlaws.bpe import _rules
from tokenlaws.bpe._form import Form, form_of
from tokenlaws.support import pieces
from tokenlaws.support.counts import Ids, Integers

Batch = tuple[Ids, Integers]  # the ids of some documents, and the number in each

_WORTH_PREPARING = 100_000  # characters
_JOINED = 16  # batches are this many times as long as in training, so that more pieces repeat


def batches(tokenizer: Tokenizer, docs: list[str]) -> Iterator[Batch]:
    """The ids of some documents at a time, and the length of each."""
    form = form_of(tokenizer) if sum(map(len, docs)) >= _WORTH_PREPARING else None
    added = tokenizer.get_added_tokens_decoder().values()
    if form and form.standard and not any(token.single_word for token in added):  # it ignores that
        with suppress(RuntimeError, TypeError):  # the vocabulary lacks a byte, or the text is bad
            return iter([_by_gigatoken(tokenizer, docs)])
    # The model alone knows nothing of added tokens.
    may_be_added = (token.normalized or token.content in doc for token in added for doc in docs)
    if form and form.boundary != "none" and not any(may_be_added):
        return _by_pieces(tokenizer, form, docs)
    return _by_tokenizers(tokenizer, docs)


def _by_gigatoken(tokenizer: Tokenizer, docs: list[str]) -> Batch:
    import awkward
    import gigatoken

    ids = gigatoken.Tokenizer(tokenizer).encode_batch(docs)
    return np.asarray(awkward.flatten(ids)).view(np.int32), np.asarray(awkward.num(ids))


def _by_tokenizers(tokenizer: Tokenizer, docs: list[str]) -> Iterator[Batch]:
    for batch in _rules.batches(docs, _JOINED):
        encoded = tokenizer.encode_batch_fast(batch, add_special_tokens=False)
        ids = np.fromiter(chain.from_iterable(doc.ids for doc in encoded), np.int32)
        yield ids, np.fromiter(map(len, encoded), np.int64)


def _by_pieces(tokenizer: Tokenizer, form: Form, docs: list[str]) -> Iterator[Batch]:
    tokenize = tokenizer.model.tokenize

    @cache
    def spell(piece: bytes) -> list[int]:
        return [token.id for token in tokenize(piece[:-4].decode("utf-32-le"))]  # less its stop

    for batch in _rules.batches(docs, _JOINED):
        cells = form.symbols(batch)
        starts = np.flatnonzero(np.append(True, cells >= _rules.STOP))
        # Before the first start, the index -1 finds the end of the last document.
        edges = np.flatnonzero(cells[starts - 1] == _rules.END)
        coded = pieces.between(cells, cells.itemsize * starts).dictionary_encode()
        spellings = pa.array(map(spell, coded.dictionary.to_pylist()), pa.large_list(pa.int32()))
        yield pieces.spelt_out(coded, spellings, edges)
