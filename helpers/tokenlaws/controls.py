"""Texts with a known structure, to hold real ones against."""

import string
from collections.abc import Iterable

import numpy as np

from tokenlaws.support import seeds
from tokenlaws.support.errors import check_integer, listed

__all__ = ["random_typing", "shuffle_characters"]


def random_typing(characters: int, letters: int = 26, seed: int = 0) -> list[str]:
    """Press ``letters`` keys and the space bar with equal chances, in documents of about 1,000.

    Its word counts form a staircase with the exponent ln(letters + 1) / ln(letters).

    Args:
        characters: The number of key presses.
        letters: How many of a to z the keyboard has.
        seed: Seeds the presses.

    Returns:
        The documents. Each ends at a space, so that no word is cut.

    Example:
        >>> from tokenlaws import controls
        >>> docs = controls.random_typing(5000, letters=2)
        >>> sum(map(len, docs)), sorted(set(docs[0]))
        (5000, [' ', 'a', 'b'])
    """
    check_integer("characters", characters, 1, 1_000_000_000)
    check_integer("letters", letters, 1, 26)
    keys = np.frombuffer(f" {string.ascii_lowercase}".encode(), np.uint8)
    pressed = seeds.generator(seed).integers(letters + 1, size=characters, dtype=np.uint8)
    text, docs, start = keys[pressed].tobytes().decode(), [], 0
    while start < characters:
        end = text.find(" ", start + 1000) + 1 or characters
        docs.append(text[start:end])
        start = end
    return docs


def shuffle_characters(docs: Iterable[str], seed: int = 0) -> list[str]:
    """Shuffle the characters across a corpus, so that only their frequencies remain.

    Args:
        docs: The documents.
        seed: Seeds the shuffle.

    Returns:
        Documents of the same lengths, which together hold the same characters.

    Example:
        >>> from tokenlaws import controls
        >>> shuffled = controls.shuffle_characters(["to be", "or not"])
        >>> [len(doc) for doc in shuffled], "".join(sorted("".join(shuffled)))
        ([5, 6], '  benooortt')
    """
    docs = listed(docs)
    points = np.frombuffer("".join(docs).encode("utf-32-le", "surrogatepass"), np.uint32)
    text = seeds.generator(seed).permutation(points).tobytes().decode("utf-32-le", "surrogatepass")
    ends = np.cumsum([len(doc) for doc in docs])
    return [text[end - len(doc) : end] for doc, end in zip(docs, ends, strict=True)]
