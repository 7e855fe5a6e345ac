"""An instruction inside a model's chat template, and the reply that comes back."""

import re
from datetime import date

from transformers import PreTrainedTokenizerBase

_MARK = "TOKENLAWS_MESSAGE"
# Some templates, such as Llama 3.2's, print today's date. Stored text is filed by its settings, so
# they are always told this day, which is the one that Llama's template uses when it has no clock.
_TODAY = date(2024, 7, 26)
_CLOCK = re.compile(r"strftime_now\(([^()]*)\)")  # the call, and its quoted format


def _render(tokenizer: PreTrainedTokenizerBase, *messages: str) -> str:
    """A user's message and any reply. Without a reply, the text ends where one would begin."""
    turns = [
        {"role": role, "content": message}
        for role, message in zip(("user", "assistant"), messages, strict=False)
    ]
    template = _CLOCK.sub(lambda call: _TODAY.strftime(call[1]), tokenizer.get_chat_template())
    return tokenizer.apply_chat_template(
        turns,
        add_generation_prompt=len(turns) == 1,
        enable_thinking=False,
        chat_template=template,
        tokenize=False,
    )


def encode(tokenizer: PreTrainedTokenizerBase, text: str, literal: bool = False) -> list[int]:
    """The ids of a text alone. If ``literal``, the spelling of a special token is plain text."""
    return tokenizer.encode(
        text, add_special_tokens=False, split_special_tokens=literal, verbose=False
    )


def user_turn(tokenizer: PreTrainedTokenizerBase, message: str, opening: str) -> list[int]:
    """The ids of a ``message`` with a document's ``opening`` in it, up to the reply."""
    if encode(tokenizer, opening) == encode(tokenizer, opening, literal=True):
        return encode(tokenizer, _render(tokenizer, message))
    # The document spells one of the template's own tokens, which must not end the turn.
    before, _, after = _render(tokenizer, _MARK).partition(_MARK)
    ids = encode(tokenizer, before) + encode(tokenizer, message, literal=True)
    return ids + encode(tokenizer, after)


def turn_ends(tokenizer: PreTrainedTokenizerBase) -> set[int]:
    """The end-of-text token, and the special token that the template puts after a reply."""
    after = _render(tokenizer, "?", _MARK).partition(_MARK)[2].lstrip()
    added = tokenizer.get_added_vocab()
    return {added[token] for token in added if after.startswith(token)} | {tokenizer.eos_token_id}
