"""One shard of generated text: its settings, and how it is made."""

import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from tokenlaws.models import _device, _pretrained, _prompts
from tokenlaws.models._decoding import Decoding
from tokenlaws.models.local.engine import Engine, Row
from tokenlaws.support import stored
from tokenlaws.support.errors import InputError

_one_at_a_time = threading.Lock()  # a Dask worker's threads share one model and its cache


@dataclass(frozen=True)
class Settings:
    """The arguments of ``generation.emulate``. All but ``batch_size`` decide a shard's text."""

    model: str
    revision: str
    decoding: Decoding
    prompt_words: int
    clean_prompts: bool
    bucket: int
    max_tokens: int
    precision: str
    seed: int
    shard_size: int
    batch_size: int
    instruction: str | None = None
    padding: int = 0


@dataclass(frozen=True)
class _Draft:
    """A document being written. ``budget`` and ``room`` count only the tokens that are kept."""

    row: Row
    opening: str
    given: int  # the tokens that the model starts from
    hidden: int  # those of them that are not kept: an instruction, or a decoder's first token
    original: int
    budget: int
    room: int  # the most tokens that max_tokens and the context allow

    def reasoning(self, tokenizer: Any) -> int | None:
        tokens = self.row.tokens
        return _prompts.reasoning(tokenizer, tokens[: self.given], tokens[self.given :])

    def outcome(self, tokenizer: Any, chat: bool) -> dict[str, Any]:
        """Its line of the shard. Of a chat, only the reply is kept."""
        tokens, skipped = self.row.tokens, self.reasoning(tokenizer) if chat else 0
        if skipped is None:
            start, stop = len(tokens), "reasoning"
        else:
            start = self.hidden + skipped
            stop = "truncated" if self.original > self.room - skipped else "budget"
            if self.row.ended and len(tokens) - start < self.budget:
                stop = "end_of_text"
        kept = tokens[start:][: self.budget]
        text = _pretrained.decode(tokenizer, kept)
        return {
            "prompt": self.opening,
            "text": text.lstrip() if skipped else text,
            "new_tokens": len(kept) - (self.given - self.hidden),
            "budget": self.budget,
            "stop": stop,
        }


@lru_cache(maxsize=1)
def engine(model: str, revision: str, precision: str) -> tuple[Engine, Any]:
    """The loaded model and tokeniser, kept so that a process loads them once."""
    network, tokenizer = _pretrained.load(model, revision, causal_only=False)
    return Engine(network, precision), tokenizer


def make(
    settings: Settings, index: int, docs: list[str], on_finish: Callable[[], object] = lambda: None
) -> pa.Table:
    """Continue the opening of each document. The random numbers depend on seed and index alone."""
    with _one_at_a_time:
        runner, tokenizer = engine(settings.model, settings.revision, settings.precision)
        started = time.process_time()
        drafts = _drafts(settings, index, docs, runner.model, tokenizer)
        rows = [draft.row for draft in drafts]
        batch = runner.run(rows, settings.decoding, settings.batch_size, on_finish)
        if settings.instruction:  # reasoning is not charged to the budget, so it may need more room
            for draft in drafts:
                if draft.reasoning(tokenizer) != 0:
                    draft.row.budget = draft.given + draft.room
            batch = runner.run(rows, settings.decoding, batch)
        seconds = time.process_time() - started
        outcomes = [draft.outcome(tokenizer, bool(settings.instruction)) for draft in drafts]
    columns = {"document": index * settings.shard_size + np.arange(len(docs))} | {
        name: [outcome[name] for outcome in outcomes] for name in outcomes[0]
    }
    about = {
        "settings": asdict(settings),
        "device": _device.device().type,
        "batch_used": batch,
        "cpu_seconds": seconds,
    }
    return stored.seal(pa.table(columns), about)


def _drafts(
    settings: Settings, index: int, docs: list[str], model: Any, tokenizer: Any
) -> list[_Draft]:
    context = _pretrained.context(model)
    limit = min(settings.max_tokens, context or settings.max_tokens)
    prompts = [_prompts.prompt(doc, settings.prompt_words, settings.clean_prompts) for doc in docs]
    how = {"split_special_tokens": True, "verbose": False}
    encodes, instruction = model.config.is_encoder_decoder, settings.instruction
    if encodes:  # its tokeniser closes every text with an end-of-text token
        how["add_special_tokens"] = False
    encoded = [ids[: limit // 2] for ids in tokenizer(prompts, **how)["input_ids"]]
    openings = [_pretrained.decode(tokenizer, ids) for ids in encoded]
    originals = [len(ids) for ids in tokenizer(docs, **how)["input_ids"]]
    uniforms = np.random.default_rng([settings.seed, index]).random((len(docs), limit), "f4")
    ends = frozenset(
        _prompts.turn_ends(tokenizer) if instruction and tokenizer.chat_template else ()
    )
    drafts = []
    for ids, opening, original, draws in zip(encoded, openings, originals, uniforms, strict=True):
        bucketed = -(-max(original, len(ids) + 1) // settings.bucket) * settings.bucket
        hidden, source = [], []
        if encodes:
            hidden = [model.generation_config.decoder_start_token_id]
            source = _prompts.source(tokenizer, instruction, opening)
        elif instruction:
            hidden = _prompts.chat(tokenizer, instruction, opening)
        start, asked = len(hidden), len(source or hidden)
        if context and asked >= context:
            raise InputError(
                f"The instruction takes {asked:,} tokens, which leaves no room for a reply in "
                f"the model's context of {context:,}. Shorten it."
            )
        room = min(limit, context - start) if context else limit
        padding = [tokenizer.eos_token_id] * min(settings.padding, room - len(ids) - 1)
        budget = min(bucketed + len(padding), room)
        given = hidden if instruction else hidden + ids + padding
        row = Row(given, start + budget, np.pad(draws, (start, 0)), ends, source=source)
        drafts.append(_Draft(row, opening, len(given), start, original, budget, room))
    return drafts
