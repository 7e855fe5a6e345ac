"""Exact byte-pair encoding over characters or bytes, with the statistics of every depth.

The rule: count every adjacent position, so that *aaa* holds *aa* twice; merge the most frequent
pair, replacing from left to right; never cross documents; break ties by the smallest (left id,
right id), with ids in code-point order and then in order of creation.
"""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd
import tokenizers
from numpy.typing import NDArray

from tokenlaws.bpe import _encode, _export, _kernel, _layout, _special, _trajectory
from tokenlaws.bpe._form import Form
from tokenlaws.bpe._rules import BOUNDARIES
from tokenlaws.bpe._special import END_OF_TEXT, PADDING, check_special  # noqa: F401
from tokenlaws.support import progress
from tokenlaws.support.counts import Ids, Integers
from tokenlaws.support.errors import (
    InputError,
    check_choice,
    check_documents,
    check_integer,
    listed,
)

__all__ = ["Run", "encode", "open_tokenizer", "train"]

LABELS = {"classic": "classic", "word": "within words", "none": "across spaces"}
"""Each ``boundary`` in words."""
MAX_MERGES = 1_000_000
BYTES = 256
MIN_SIZE = BYTES + 1  # and the end of a text


@dataclass(frozen=True, eq=False)
class Run:
    """The merges learnt from a corpus. A ``depth`` is a number of merges; None is the deepest.

    Attributes:
        vocabulary: Every token by id: the characters, then one token for each merge. A byte-level
            run names its bytes as GPT-2 does, so a space is ``Ġ``.
        boundary: The rule it was trained under.
    """

    vocabulary: list[str] = field(repr=False)
    boundary: str
    _base: Integers = field(repr=False)  # the count of each character
    _steps: Integers = field(repr=False)  # left id, right id, places replaced
    _form: Form = field(repr=False)
    _given: tuple[str, ...] = field(repr=False)  # the special tokens, if any were named

    @property
    def depth(self) -> int:
        """The number of merges made, which is fewer than asked for if the pairs ran out."""
        return len(self._steps)

    @property
    def merges(self) -> list[tuple[str, str]]:
        """The merged pairs, in order."""
        return [(self.vocabulary[a], self.vocabulary[b]) for a, b, _ in self._steps.tolist()]

    def _checked(self, depth: int | None) -> int:
        if depth is None:
            return self.depth
        check_integer("depth", depth, 0, self.depth)
        return depth

    def _kept(self, depth: int | None, size: int) -> NDArray[np.bool_]:
        """For each token, whether a tokeniser of this size has it beyond its 256 bytes."""
        if depth is not None:
            raise InputError("Give either a depth or a size.")
        if self.boundary == "classic":
            raise InputError("The classic rule loses white space. For a size, train with 'word'.")
        check_integer("size", size, self.sizes[0], self.sizes[-1])
        return np.isin(np.arange(len(self.vocabulary)), self._candidates[: size - self.sizes[0]])

    def counts(self, depth: int | None = None, *, size: int | None = None) -> pd.Series:
        """Count the tokens of the training text, as it stood at one depth.

        Args:
            depth: The number of merges. None is the deepest.
            size: In place of a depth, count the entries of ``to_tokenizer(size=size)``, special
                tokens aside. One that was not named to :func:`train` counts as plain text.

        Returns:
            The count of each token in use, indexed by token, most frequent first.

        Example:
            >>> from tokenlaws import bpe
            >>> bpe.train(["banana"], merges=2).counts(1).to_dict()
            {'an': 2, 'a': 1, 'b': 1}
        """
        if size is None:
            left, right, replaced = self._steps[: self._checked(depth)].T
        else:
            kept = self._kept(depth, size)
            left, right, replaced = self._steps.T
            replaced = replaced * kept[len(self._base) :]
        tally = np.concatenate([self._base, replaced])
        np.subtract.at(tally, left, replaced)
        np.subtract.at(tally, right, replaced)
        spelt: Counter[str] = Counter()  # the bytes of the characters that have no entry
        if size is not None and not self._form.byte_level:
            for i in np.flatnonzero(~kept[: len(self._base)]):
                if not self.vocabulary[i].isascii():
                    tally[i] = 0
                    for byte in self.vocabulary[i].encode():
                        spelt[_export.HIGH_BYTES[byte - 128]] += self._base[i]
        names = [*self.vocabulary[: len(tally)], *spelt]
        counts = pd.Series([*tally.tolist(), *spelt.values()], names, name="count")
        return counts[counts > 0].rename_axis("token").sort_values(ascending=False, kind="stable")

    def trajectory(self) -> pd.DataFrame:
        """Measure the training text at every depth, with no further pass over it.

        Returns:
            One row for each ``depth`` from 0, with the ``types`` in use; ``tokens``; ``entropy``
            per token and ``entropy_per_character``, in nats; the least-squares ``exponent`` over
            all ranks and its ``r_squared``; ``zipf_prediction`` at the middle rank; and
            ``renyi_efficiency`` of order 2.5. A value that too few types leave undefined is NaN.

        Example:
            >>> from tokenlaws import bpe
            >>> bpe.train(["banana"], merges=2).trajectory().tokens.tolist()
            [6, 4, 3]
        """
        return _trajectory.trajectory(self._base, self._steps)

    @property
    def _last(self) -> tuple[str, ...]:
        return self._given or (END_OF_TEXT,)

    @cached_property
    def _candidates(self) -> Integers:
        """The characters beyond ASCII and the merges, by how many tokens each saves.

        A character saves all but one of its bytes each time that it occurs. That is never less than
        a merge that holds it saves, so any start of this list has the parts of all its merges.
        """
        byte_level, base = self._form.byte_level, len(self._base)
        widths = np.array([1 if byte_level else len(c.encode()) for c in self.vocabulary[:base]])
        savings = np.append(self._base * (widths - 1), np.minimum.accumulate(self._steps[:, 2]))
        usable, special = [True] * base, set(self._last)
        for token, (left, right, _) in zip(
            self.vocabulary[base:], self._steps.tolist(), strict=True
        ):
            misread = token in special or (not byte_level and _special.BYTE.fullmatch(token))
            usable.append(usable[left] and usable[right] and not misread)
        order = np.argsort(-savings, kind="stable")
        return order[((savings > 0) & usable)[order]]

    @property
    def sizes(self) -> range:
        """The sizes that :meth:`to_tokenizer` can make."""
        least = BYTES + len(self._last)
        return range(least, least + len(self._candidates) + 1)

    def to_tokenizer(
        self, depth: int | None = None, *, size: int | None = None
    ) -> tokenizers.Tokenizer:
        """A tokeniser that cuts the training text exactly as this run did, or one to train with.

        Args:
            depth: The number of merges to keep. None keeps all. Each unseen character becomes one
                ``<unk>``, which has the last id. If the corpus made ``<unk>`` a token of its own,
                the name gains angle brackets until it is free. A run with special tokens takes no
                depth.
            size: In place of a depth, make exactly this many entries, so that any text decodes
                back unchanged. They are the 256 bytes, the merges and characters that save the
                most tokens, and last the special tokens. Any other character is spelt in bytes.

        Returns:
            A ``tokenizers.Tokenizer``. ``tokenisers.save`` writes one that was made with a size.

        Example:
            >>> from tokenlaws import bpe
            >>> run = bpe.train(["banana"], merges=1)
            >>> run.to_tokenizer().encode("band").tokens
            ['b', 'an', '<unk>']
            >>> run.to_tokenizer(size=258).encode("bané").tokens
            ['b', 'an', '<0xC3>', '<0xA9>']
        """
        base = len(self._base)
        if size is not None:
            kept = self._kept(depth, size)
            alphabet = [*_export.first_entries(self._form), *compress(self.vocabulary, kept[:base])]
            merges = list(compress(self.merges, kept[base:]))
            return _export.assemble(alphabet, merges, self._form, self._last)
        if self._given:
            raise InputError("A run with special tokens needs a size.")
        merges = self.merges[: self._checked(depth)]
        return _export.assemble(self.vocabulary[:base], merges, self._form)


def train(
    docs: Iterable[str],
    merges: int = 10_000,
    boundary: str = "none",
    per_iteration: int = 1,
    *,
    byte_level: bool = False,
    split_digits: bool = False,
    special: Sequence[str] | None = None,
) -> Run:
    """Learn merges. If the pairs run out first, warn and stop at the depth reached.

    Args:
        docs: The documents, taken as they are. ``word`` and ``classic`` read them once, as a
            stream, and keep only the distinct pieces.
        merges: How many merges to make, up to a million.
        boundary: ``word`` keeps merges inside pieces: runs of letters, of digits, of punctuation or
            of white space, with one space joining the piece after it. No character is lost.
            ``none`` lets merges cross spaces. ``classic`` (Sennrich, Haddow and Birch 2016) splits
            on white space and ends each word in one space, as a symbol of its own.
        per_iteration: The φ of Berman and Stapleton (2026): choose this many pairs from one count,
            then merge them in order. A chosen pair that has no occurrence left is passed over.
        byte_level: Merge UTF-8 bytes, not characters. The pieces of ``word`` are then GPT-2's.
        split_digits: Merge no digit with anything. With ``byte_level``, the pieces of ``word`` are
            then Qwen3.5's, which also keep combining marks inside words, as GPT-2's do not.
        special: All the special tokens of ``to_tokenizer(size=...)``, in order. No merge is learnt
            in or across them. By default there is ``<|endoftext|>``, and the text is left as it is.

    Returns:
        The run, which gives the counts and the tokeniser of any depth.

    Raises:
        InputError: The corpus is empty, or too large for 32-bit positions or for free memory.

    Example:
        >>> from tokenlaws import bpe
        >>> run = bpe.train(["the cat sat on the mat"], merges=3)
        >>> run.merges
        [('a', 't'), ('e', ' '), ('h', 'e ')]
        >>> run.trajectory().tokens.tolist()
        [22, 19, 17, 15]
        >>> run = bpe.train(["a cat</s>a cat"], 3, "word", byte_level=True, special=["</s>"])
        >>> run.to_tokenizer(size=260).encode("a cat</s>").tokens
        ['a', 'Ġcat', '</s>']
    """
    check_documents(docs)
    check_integer("merges", merges, 0, MAX_MERGES)
    check_integer("per_iteration", per_iteration, 1, MAX_MERGES)
    check_choice("boundary", boundary, BOUNDARIES)
    given = () if special is None else check_special(special, byte_level)
    if boundary == "classic" and (byte_level or split_digits or given):
        raise InputError("The classic rule takes no byte_level, split_digits or special.")
    form = Form(boundary, bool(byte_level), bool(split_digits))
    texts = _special.between(docs, given) if given else docs
    cells, weights, alphabet, base = _layout.lay_out(texts, form, merges)
    steps = np.zeros((merges, 3), np.int64)
    pool = np.empty(2 * len(cells), np.uint32)  # made here, since numpy asks for huge pages
    # Distinct pieces hardly shrink when packed, so they are best merged in one long phase.
    depth, floor = 0, int(base.sum()) // (10**6 if len(weights) else 1000)
    with progress.bar("Merging", total=merges) as bar:
        while depth < merges:
            reached, length, exhausted = _kernel.phase(
                cells, weights, pool, len(alphabet), steps, depth, max(floor, 1), int(per_iteration)
            )
            bar.update(reached - depth)
            depth, cells, weights = reached, cells[:length], weights[:length]
            if exhausted and floor <= 1:
                warnings.warn(f"The pairs ran out after {depth:,} merges.", stacklevel=2)
                break
            if exhausted:
                floor //= 32
    vocabulary = list(alphabet)
    for left, right, _ in steps[:depth].tolist():
        vocabulary.append(vocabulary[left] + vocabulary[right])
    return Run(vocabulary, boundary, base, steps[:depth], form, given)


def encode(tokenizer: tokenizers.Tokenizer, docs: Sequence[str]) -> tuple[Ids, Integers]:
    """Cut documents into token ids, and add no special tokens.

    Args:
        tokenizer: Any will do. One from ``Run.to_tokenizer`` whose merges stay within words,
            stored or not, takes a faster path that gives the same ids. So does GPT-2's.
        docs: The documents.

    Returns:
        The ids of all the documents in one stream, and the number of them in each document.

    Example:
        >>> from tokenlaws import bpe
        >>> tokenizer = bpe.train(["banana"], merges=1).to_tokenizer()
        >>> ids, lengths = bpe.encode(tokenizer, ["ban", "nana"])
        >>> ids.tolist(), lengths.tolist()
        ([1, 3, 2, 3, 0], [2, 3])
    """
    docs = listed(docs)
    streams, lengths = [np.zeros(0, np.int32)], [np.zeros(0, np.int64)]
    with progress.bar("Encoding", total=len(docs)) as bar:
        for stream, sizes in _encode.batches(tokenizer, docs):
            streams.append(stream)
            lengths.append(sizes)
            bar.update(len(sizes))
    return np.concatenate(streams), np.concatenate(lengths)


def open_tokenizer(name: str) -> tokenizers.Tokenizer:
    """As ``tokenisers.load``, but refuse a tokeniser that :func:`encode` cannot take.

    Args:
        name: A ``tokenizer.json``, a folder or a Hub id.

    Returns:
        A ``tokenizers.Tokenizer``, with padding and truncation off.

    Example:
        >>> import tempfile
        >>> from tokenlaws import bpe
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     bpe.train(["banana"], merges=1).to_tokenizer().save(f"{folder}/tokenizer.json")
        ...     bpe.open_tokenizer(folder).encode("nab").tokens
        ['n', 'a', 'b']
    """
    from tokenlaws import tokenisers  # which imports this module

    tokenizer = tokenisers.load(name)
    if not isinstance(tokenizer, tokenizers.Tokenizer):
        raise InputError(f"{name!r} is written in Python alone. Open it with tokenisers.load.")
    return tokenizer
