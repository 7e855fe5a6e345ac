"""From merges to a ``tokenizers.Tokenizer``."""

from tokenizers import Tokenizer, decoders, models, processors

from tokenlaws.bpe import _bytes
from tokenlaws.bpe._form import Form

_ASCII = [chr(byte) for byte in range(128)]
HIGH_BYTES = [f"<0x{byte:02X}>" for byte in range(128, 256)]


def first_entries(form: Form) -> list[str]:
    """The alphabet that a tokeniser of any size has."""
    return _bytes.ALPHABET if form.byte_level else _ASCII


def assemble(
    alphabet: list[str], merges: list[tuple[str, str]], form: Form, special: tuple[str, ...] = ()
) -> Tokenizer:
    """The ids run through ``alphabet``, then ``merges``, then whatever stands for the rest.

    With ``special`` tokens, that is any bytes that the alphabet lacks and then those tokens, and
    nothing is lost. With none, it is one unknown token.
    """
    tokens, unknown = [*alphabet, *map("".join, merges)], None
    fallback = bool(special) and not form.byte_level
    if fallback:
        tokens += HIGH_BYTES
    if not special:
        unknown = "<unk>"
        while unknown in tokens:
            unknown = f"<{unknown}>"
        tokens.append(unknown)
    ids = {token: i for i, token in enumerate([*tokens, *special])}
    model = models.BPE(ids, merges, unk_token=unknown, byte_fallback=fallback)
    tokenizer = form.tokenizer(model)
    if form.byte_level:
        tokenizer.decoder = decoders.ByteLevel()
        tokenizer.post_processor = processors.ByteLevel(trim_offsets=False)
    elif fallback:
        tokenizer.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Fuse()])
    else:
        tokenizer.decoder = decoders.Fuse()
    tokenizer.add_special_tokens(list(special))
    return tokenizer
