"""From logits to the next token."""

from dataclasses import dataclass

import torch
from torch import Tensor

from tokenlaws.models import _cpu
from tokenlaws.models._cpu import nucleus
from tokenlaws.support.errors import check_integer, check_number


@dataclass(frozen=True)
class Decoding:
    """How the next token is chosen. The default samples from the model's own distribution.

    Attributes:
        temperature: Divides the logits. 0 is greedy decoding.
        top_k: Keep the k most probable tokens. 0 keeps all.
        top_p: Then keep the fewest most probable tokens whose mass reaches p. Tokens tied with
            the last one kept are kept too.
        min_p: Then keep the tokens that are at least this share as probable as the most probable
            one (Nguyen and others 2024). 0 keeps all.
    """

    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 1.0
    min_p: float = 0.0

    def __post_init__(self) -> None:
        check_number("temperature", self.temperature, 0, 100)
        check_integer("top_k", self.top_k)
        check_number("top_p", self.top_p, 1e-6, 1)
        check_number("min_p", self.min_p, 0, 1)
        # 1 and 1.0 must name the same stored shards.
        object.__setattr__(self, "temperature", float(self.temperature))
        object.__setattr__(self, "top_k", int(self.top_k))
        object.__setattr__(self, "top_p", float(self.top_p))
        object.__setattr__(self, "min_p", float(self.min_p))


def distribution(logits: Tensor, decoding: Decoding) -> Tensor:
    """Next-token weights, one row for each row of logits. A row need not sum to one."""
    logits = logits.float()
    if decoding.temperature != 1:
        logits = logits / decoding.temperature
    if 0 < decoding.top_k < logits.shape[-1]:
        least = logits.topk(decoding.top_k).values[:, -1:]
        logits = logits.masked_fill(logits < least, -torch.inf)
    weights = logits.softmax(-1)
    if decoding.top_p < 1:
        if _cpu.tuned(weights.device):
            least = torch.from_numpy(nucleus.floor(weights.numpy(), 1 - decoding.top_p))
        else:
            rising = weights.sort().values
            cut = (rising.cumsum(-1)[:, :-1] <= 1 - decoding.top_p).sum(-1, keepdim=True)
            least = rising.gather(-1, cut)
        weights = weights.masked_fill(weights < least, 0)
    if decoding.min_p:
        weights = weights.masked_fill(weights < decoding.min_p * weights.amax(-1, keepdim=True), 0)
    return weights


def choose(logits: Tensor, decoding: Decoding, uniforms: Tensor) -> Tensor:
    """One token a row, by inverting the distribution function at ``uniforms`` in [0, 1).

    Taking the random numbers as an argument makes a document independent of its batch.
    """
    chosen = []
    rows = 8 if logits.is_cpu else len(logits)  # a few rows at a time stay in the CPU's cache
    for part, draws in zip(logits.split(rows), uniforms.split(rows), strict=True):
        if decoding.temperature == 0:
            total, tokens = part.float().max(-1)
        else:
            mass = distribution(part, decoding).cumsum(-1)
            total = mass[:, -1]
            # 1 - u lies in (0, 1], so a token of zero weight is never the first to reach it.
            tokens = torch.searchsorted(mass, ((1 - draws) * total)[:, None])[:, 0]
        if not total.isfinite().all():
            raise FloatingPointError("The model's logits are not finite. Use precision='float32'.")
        chosen.append(tokens)
    return torch.cat(chosen)
