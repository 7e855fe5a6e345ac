"""From merges to a ``tokenizers.Tokenizer``, and back."""

import json
import re
from typing import Any, NamedTuple

import numpy as np
import tokenizers
from tokenizers import decoders

from tokenlaws.bpe import _rules

_ASCII = [chr(byte) for byte in range(128)]
_HIGH_BYTES = [f"<0x{byte:02X}>" for byte in range(128, 256)]
END_OF_TEXT = "<|endoftext|>"
_RESERVED = re.compile(rf"<0x..>|{re.escape(END_OF_TEXT)}")  # a decoder would misread these


class Parts(NamedTuple):
    """The ids run through ``alphabet``, then ``merges``, then whatever stands for the rest."""

    alphabet: list[str]
    merges: list[tuple[str, str]]
    boundary: str
    lossless: bool

    def tokens(self) -> list[str]:
        return [*self.alphabet, *map("".join, self.merges)]


def assemble(parts: Parts) -> tokenizers.Tokenizer:
    """See ``Run.to_tokenizer``."""
    tokens, unknown = parts.tokens(), "<unk>"
    while unknown in tokens:
        unknown = f"<{unknown}>"
    tokens += [*_HIGH_BYTES, END_OF_TEXT] if parts.lossless else [unknown]
    rest: dict[str, Any] = {"byte_fallback": True} if parts.lossless else {"unk_token": unknown}
    ids = {token: i for i, token in enumerate(tokens)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(ids, parts.merges, **rest))
    tokenizer.decoder = decoders.Fuse()
    if parts.lossless:
        tokenizer.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Fuse()])
        tokenizer.add_special_tokens([END_OF_TEXT])
    _rules.apply(parts.boundary, tokenizer)
    return tokenizer


def candidates(vocabulary: list[str], base: Any, steps: Any) -> list[int]:
    """The characters beyond ASCII and the merges, by how many tokens each saves.

    A character saves all but one of its bytes each time that it occurs. That is never less than a
    merge that holds it saves, so any start of this list has the parts of all its merges.
    """
    widths = np.array([len(character.encode()) for character in vocabulary[: len(base)]])
    savings = np.append(base * (widths - 1), np.minimum.accumulate(steps[:, 2]))
    usable = [True] * len(base)
    for token, (left, right, _) in zip(vocabulary[len(base) :], steps.tolist(), strict=True):
        usable.append(usable[left] and usable[right] and not _RESERVED.fullmatch(token))
    order = np.argsort(-savings, kind="stable")
    return order[(savings > 0)[order] & np.array(usable)[order]].tolist()


def lossless(vocabulary: list[str], steps: Any, chosen: list[int], boundary: str) -> Parts:
    """The tokeniser that has every byte and the ``chosen`` tokens."""
    base, ids = len(vocabulary) - len(steps), np.sort(np.array(chosen, np.int64))
    merges = [(vocabulary[a], vocabulary[b]) for a, b, _ in steps[ids[ids >= base] - base].tolist()]
    return Parts(_ASCII + [vocabulary[i] for i in ids[ids < base]], merges, boundary, True)


def recognise(tokenizer: tokenizers.Tokenizer) -> Parts | None:
    """The parts of a tokeniser, if ``assemble`` makes exactly that one from them."""
    if not isinstance(tokenizer.decoder, decoders.Fuse | decoders.Sequence):
        return None
    try:
        stored = tokenizer.to_str()
        state = json.loads(stored)
        model = state["model"]
        rule = "classic" if state["normalizer"] else "word" if state["pre_tokenizer"] else "none"
        alphabet = [token for token in model["vocab"] if len(token) == 1]
        parts = Parts(alphabet, list(map(tuple, model["merges"])), rule, model["byte_fallback"])
        same = assemble(parts).to_str() == stored
    except (
        Exception
    ):  # another kind of model, or a step in Python; tokenizers raises the base class
        return None
    ids = model["vocab"]
    ordered = same and all(max(ids[a], ids[b]) < ids[a + b] for a, b in parts.merges)
    return parts if ordered and (not parts.lossless or alphabet[:128] == _ASCII) else None
