"""Held-out text in windows that remember their documents."""

from collections.abc import Iterator, Sequence

import numpy as np
import tokenizers
import torch
from torch import Tensor
from transformers import GPT2LMHeadModel

from tokenlaws import bpe
from tokenlaws.models import _device
from tokenlaws.support import progress
from tokenlaws.support.errors import InputError, check_documents

CHUNK = 200  # documents encoded at a time


def windows(
    tokenizer: tokenizers.Tokenizer, docs: Sequence[str], model: GPT2LMHeadModel
) -> Iterator[tuple[Tensor, Tensor]]:
    """Batches of ``context + 1`` ids, and the document of each id. Windows share one token.

    As in training, the documents form one stream. Its last, incomplete window is left out.
    """
    check_documents(docs)
    if len(docs) < 2:
        raise InputError("Intervals need at least two held-out documents.")
    context = model.config.n_positions
    rest = torch.zeros((2, 0), dtype=torch.long)  # ids, and their documents
    whole = None
    for start in progress.bar("Evaluating", range(0, len(docs), CHUNK)):
        ids, lengths = bpe.encode(tokenizer, docs[start : start + CHUNK])
        owners = np.repeat(start + np.arange(len(lengths)), lengths)
        rest = torch.cat([rest, torch.from_numpy(np.stack([ids, owners]))], dim=1)
        if rest.shape[1] > context:
            whole = rest.unfold(1, context + 1, context)
            yield from whole.split(batch_size(), dim=1)  # type: ignore[misc]
            rest = rest[:, whole.shape[1] * context :]
    if whole is None:
        raise InputError(f"The held-out text is shorter than the context of {context} tokens.")


def batch_size() -> int:
    """Windows to evaluate at once: few enough for a CPU's cache, or enough to keep a GPU busy."""
    return 4 if _device.tuned() else 32
