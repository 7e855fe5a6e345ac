"""From merges to a ``tokenizers.Tokenizer``, and back."""

import json
from typing import NamedTuple

from tokenizers import Tokenizer, decoders, models, processors

from tokenlaws.bpe import _bytes
from tokenlaws.bpe._form import Form

_ASCII = [chr(byte) for byte in range(128)]
HIGH_BYTES = [f"<0x{byte:02X}>" for byte in range(128, 256)]


class Parts(NamedTuple):
    """The ids run through ``alphabet``, then ``merges``, then whatever stands for the rest.

    With ``special`` tokens, that is any bytes that the alphabet lacks and then those tokens, and
    nothing is lost. With none, it is one unknown token.
    """

    alphabet: list[str]
    merges: list[tuple[str, str]]
    form: Form
    special: tuple[str, ...] = ()

    def tokens(self) -> list[str]:
        return [*self.alphabet, *map("".join, self.merges)]


def first_entries(form: Form) -> list[str]:
    """The alphabet that a tokeniser of any size has."""
    return _bytes.ALPHABET if form.byte_level else _ASCII


def assemble(parts: Parts) -> Tokenizer:
    """See ``Run.to_tokenizer``."""
    tokens, unknown = parts.tokens(), None
    fallback = bool(parts.special) and not parts.form.byte_level
    if fallback:
        tokens += HIGH_BYTES
    if not parts.special:
        unknown = "<unk>"
        while unknown in tokens:
            unknown = f"<{unknown}>"
        tokens.append(unknown)
    ids = {token: i for i, token in enumerate([*tokens, *parts.special])}
    model = models.BPE(ids, parts.merges, unk_token=unknown, byte_fallback=fallback)
    tokenizer = parts.form.tokenizer(model)
    if parts.form.byte_level:
        tokenizer.decoder = decoders.ByteLevel()
        tokenizer.post_processor = processors.ByteLevel(trim_offsets=False)
    elif fallback:
        tokenizer.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Fuse()])
    else:
        tokenizer.decoder = decoders.Fuse()
    tokenizer.add_special_tokens(list(parts.special))
    return tokenizer


def recognise(tokenizer: Tokenizer, form: Form) -> Parts | None:
    """The parts of a tokeniser, if ``assemble`` makes exactly that one from them."""
    try:
        stored = tokenizer.to_str()
        state = json.loads(stored)
        ids, merges = state["model"]["vocab"], list(map(tuple, state["model"]["merges"]))
        special = tuple(token["content"] for token in state["added_tokens"])
        alphabet = [token for token in ids if len(token) == 1 and token not in special]
        parts = Parts(alphabet, merges, form, special)
        same = assemble(parts).to_str() == stored
    except Exception:  # merges that these parts cannot make raise the base class
        return None
    ordered = same and all(max(ids[a], ids[b]) < ids[a + b] for a, b in merges)
    # The kernels spell only the bytes beyond ASCII, so the alphabet must hold the others.
    whole = set(first_entries(form)) <= set(alphabet) or not special
    return parts if ordered and whole else None
