"""Special tokens: which strings can be one, and the text between them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from tokenlaws.bpe import _bytes
from tokenlaws.support.errors import InputError, as_list, checked

END_OF_TEXT, PADDING = "<|endoftext|>", "<|pad|>"
BYTE = re.compile("<0x..>")  # what the decoder of a tokeniser over characters may take for a byte


def check_special(special: Iterable[str], byte_level: bool) -> tuple[str, ...]:
    """Refuse special tokens that would not each get an id of their own, and decode unchanged."""
    if isinstance(special, str | dict | set):
        raise InputError(f"special must be a list of tokens, not {special!r}.")
    tokens = as_list("special", special)
    for token in tokens:
        if not isinstance(token, str) or not token or re.search("[\ud800-\udfff]", token):
            raise InputError(f"A special token must be some text, not {token!r}.")
        if byte_level:
            misread = not token.isascii() and set(token) <= set(_bytes.ALPHABET)
        else:
            misread = bool(BYTE.fullmatch(token))
        if misread or len(token.encode()) == 1:
            raise InputError(
                f"The special token {token!r} would be read as bytes. Write one like '<|name|>'."
            )
    if twice := [token for token, times in Counter(tokens).items() if times > 1]:
        raise InputError(f"The special token {twice[0]!r} is given twice.")
    return tuple(tokens)


def between(docs: Iterable[str], special: Iterable[str]) -> Iterator[str]:
    """The stretches of text that are left to merge."""
    # As in ``tokenizers``, the first to start is found, and of those the longest.
    pattern = re.compile("|".join(map(re.escape, sorted(special, key=len, reverse=True))))
    for doc in docs:
        yield from pattern.split(checked(doc))
