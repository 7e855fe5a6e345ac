"""BPE on Markov sources, where the dependence between tokens is known exactly.

Cutting a text into tokens loses nothing, so a document's tokens have the document's entropy.
Whatever a unigram model of the tokens pays above that is the dependence between them.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tokenlaws import bpe, entropy
from tokenlaws.support.errors import check_documents, check_integer
from tokenlaws.support.ratios import with_margin

LENGTH = 2_000  # characters in each document that a source writes


class Source:
    """Writes each character as the corpus does after the same ``order`` characters.

    The corpus is read as a ring. Its own frequencies of contexts are then the chain's stationary
    distribution, and the entropy rate is exactly H(order + 1 characters) - H(order characters).

    Attributes:
        rate: The entropy rate, in nats per character.
        nats: The entropy of a whole document, whose first characters have less context.
    """

    def __init__(self, docs: Sequence[str], order: int) -> None:
        check_documents(docs)
        check_integer("each order", order, 0, 20)
        points = np.frombuffer(" ".join(docs).encode("utf-32-le"), np.uint32)
        longer = np.zeros(len(points), np.int64)
        for shift in range(order + 1):  # number the contexts, one character longer each time
            self._context = longer
            self._next = np.roll(points, -shift)
            # A code point has at most 21 bits, so this packs a context and its next character.
            longer = pd.factorize(self._context << 21 | self._next)[0]
        self._counts = np.bincount(self._context)
        self._places = self._context.argsort(kind="stable")
        start = entropy.shannon(self._counts)
        self.rate = entropy.shannon(np.bincount(longer)) - start
        self.nats = start + (LENGTH - order) * self.rate

    def write(self, characters: int, draws: np.random.Generator) -> list[str]:
        """Independent documents. Each step jumps to a random place that has the same context."""
        size = len(self._next)
        firsts = self._counts.cumsum() - self._counts  # where each context starts in _places
        places = draws.integers(size, size=max(2, characters // LENGTH))
        written = np.empty((len(places), LENGTH), np.uint32)
        for step in range(LENGTH):
            written[:, step] = self._next[places]
            context = self._context[(places + 1) % size]
            places = self._places[firsts[context] + draws.integers(self._counts[context])]
        return [row.tobytes().decode("utf-32-le") for row in written]


def dependence(source: Source, run: bpe.Run, depth: int, fresh: list[str]) -> dict[str, float]:
    """The unigram cost of ``fresh`` text less its true entropy, with 95% margins over documents.

    The frequencies are those of the text that ``run`` learnt from, so chance earns them nothing.
    """
    tokenizer = run.to_tokenizer(depth)
    seen = run.counts(depth)
    counts = np.full(tokenizer.get_vocab_size(), 0.5)  # so that an unseen token has a finite cost
    counts[seen.index.map(tokenizer.get_vocab())] += seen.to_numpy()
    ids, lengths = bpe.encode(tokenizer, fresh)
    costs = np.add.reduceat(-np.log(counts / counts.sum())[ids], lengths.cumsum() - lengths)
    row = {"depth": depth, "rate": source.rate, "unigram": costs.sum() / len(ids)}
    for name, sizes in (("per_token", lengths), ("per_character", np.full(len(fresh), LENGTH))):
        row[name], row[f"{name}_margin"] = with_margin(costs - source.nats, sizes.astype(float))
    return row
