"""Continue token sequences with a pretrained model, as fast as the machine allows."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from tokenlaws.models import _device
from tokenlaws.models._cpu import threads
from tokenlaws.models.local import _integer as integer
from tokenlaws.models.local import _linear as linear
from tokenlaws.models.local._sampling import Decoding, choose
from tokenlaws.models.local._slots import Slots, supported
from tokenlaws.support.errors import InputError


@dataclass
class Row:
    """One document. ``tokens`` starts as the prompt and grows to at most ``budget`` tokens."""

    tokens: list[int]
    budget: int
    uniforms: NDArray[np.float32] = field(repr=False)  # one for each position
    ends: frozenset[int] = frozenset()  # tokens that end it, besides the model's own
    ended: bool = False  # by an end-of-text token, which is not kept
    position: int = 0  # of the next token to feed
    source: list[int] = field(default_factory=list)  # what an encoder reads

    @property
    def finished(self) -> bool:
        return self.ended or len(self.tokens) >= self.budget


class _Projection(nn.Module):
    """A linear layer whose weights are converted, and on a CPU rearranged for oneDNN, once."""

    weight = None  # T5 asks for it, to learn what type to pass

    def __init__(self, weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> None:
        super().__init__()
        self.dtype = dtype if dtype.is_floating_point else torch.float32
        weight = weight.to(_device.device(), self.dtype).contiguous()
        bias = None if bias is None else bias.to(_device.device(), self.dtype)
        plain = partial(nn.functional.linear, weight=weight, bias=bias)
        self.product = (linear if dtype == self.dtype else integer).packed(weight, bias) or plain

    def forward(self, inputs: Tensor) -> Tensor:
        return self.product(inputs.to(self.dtype))


def convert_projections(model: Any, dtype: torch.dtype) -> list[nn.Module]:
    """Lower the precision of matrix products alone. The residual stream stays in float32.

    So do the queries and keys of Pythia (``query_key_value``): rounded to bfloat16, they flatten
    its next-token distribution measurably. Integers are fine enough. Returns the new layers.
    """
    if dtype == torch.int16 and _device.device().type != "cpu":
        raise InputError("precision='int16' is for CPUs. On a GPU, leave it at 'auto'.")
    head = model.get_output_embeddings()
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear | transformers.pytorch_utils.Conv1D):
                weight = child.weight.data if isinstance(child, nn.Linear) else child.weight.data.T
                if child is head:
                    # Softmax ignores a shift of all logits. Pythia's sit near 1,000, where
                    # bfloat16 steps by 4 or 8; centred, they keep their differences.
                    weight = weight - weight.mean(0)
                bias = None if child.bias is None else child.bias.data
                exact = name == "query_key_value" and dtype.is_floating_point
                setattr(parent, name, _Projection(weight, bias, torch.float32 if exact else dtype))
    return [layer for layer in model.modules() if isinstance(layer, _Projection)]


def convert_whole(model: Any, dtype: torch.dtype) -> None:
    """Lower the precision of a model whose layers we do not know."""
    if dtype == torch.int16:
        raise InputError(f"precision='int16' cannot run {model.config.model_type}. Use 'auto'.")
    model.to(dtype)


class Engine:
    """Takes over a float32 model. Causal ones that ``Slots`` cannot serve run on ``generate``."""

    def __init__(self, model: Any, precision: str) -> None:
        dtype = _device.INFERENCE[precision]
        self.slots = None
        if supported(model):
            convert_projections(model, dtype)
            _device.fuse_gelu(model)
            exact_keys = model.config.model_type == "gpt_neox"
            stored = dtype if dtype.is_floating_point else torch.bfloat16
            self.slots = Slots(model, torch.float32 if exact_keys else stored, stored)
        elif model.config.model_type == "t5" and dtype == torch.float32:
            convert_projections(model, dtype)
            _device.fuse_gelu(model)
        else:
            convert_whole(model, dtype)
        self.model = model.to(_device.device()).eval().requires_grad_(False)
        stops = model.generation_config.eos_token_id
        self.stops = set(stops) if isinstance(stops, list) else {stops}

    @torch.inference_mode()
    @threads.using()
    def run(
        self,
        rows: list[Row],
        decoding: Decoding,
        batch_size: int,
        on_finish: Callable[[], object] = lambda: None,
    ) -> int:
        """Finish every row. Out of memory, halve the batch and go on. Returns the batch used."""
        while True:
            waiting = sorted((row for row in rows if not row.finished), key=lambda row: -row.budget)
            try:
                if waiting and self.slots is not None:
                    self._run_slots(self.slots, deque(waiting), decoding, batch_size, on_finish)
                else:
                    encodes = self.model.config.is_encoder_decoder
                    finish = self._run_decoder if encodes else self._run_library
                    for start in range(0, len(waiting), batch_size):
                        finish(waiting[start : start + batch_size], decoding, on_finish)
                return batch_size
            except (MemoryError, RuntimeError) as error:
                if not _device.out_of_memory(error):
                    raise
                batch_size = min(batch_size, len(waiting)) // 2
                if batch_size == 0:
                    raise MemoryError(
                        "Out of memory with one document at a time. Use a smaller model, a lower "
                        "max_tokens, or a 16-bit precision. Finished shards are kept."
                    ) from None
            finally:
                if self.slots is not None:
                    self.slots.open(0, 0)

    def _check_memory(self, rows: list[Row]) -> None:
        """Ask first: Linux kills a process that outgrows memory, and a Mac starts to swap."""
        config, device = self.model.config.get_text_config(), self.model.device
        heads = getattr(config, "num_attention_heads", 0)  # a recurrent model has none
        shared = getattr(config, "num_key_value_heads", None) or heads
        width = getattr(config, "head_dim", None) or config.hidden_size // max(heads, 1)
        types = self.slots.types if self.slots else (self.model.dtype,) * 2
        per_token = config.num_hidden_layers * shared * width * sum(t.itemsize for t in types)
        # Unwritten cells count too: where Linux hands out huge pages, they take memory.
        needed = per_token * len(rows) * max(row.budget + len(row.source) for row in rows)
        if needed > 0.8 * _device.free_memory(device):  # the rest is for logits and activations
            raise MemoryError

    def _advance(self, rows: list[Row], logits: Tensor, decoding: Decoding) -> list[int]:
        uniforms = torch.tensor([row.uniforms[len(row.tokens)] for row in rows])
        tokens = choose(logits, decoding, uniforms.to(logits.device)).tolist()
        for row, token in zip(rows, tokens, strict=True):
            if token in self.stops or token in row.ends:
                row.ended = True
            else:
                row.tokens.append(token)
        return tokens

    def _run_slots(
        self,
        slots: Slots,
        waiting: deque[Row],
        decoding: Decoding,
        batch_size: int,
        on_finish: Callable[[], object],
    ) -> None:
        for row in waiting:
            row.position = 0
        active = [waiting.popleft() for _ in range(min(batch_size, len(waiting)))]
        device = self.model.device
        self._check_memory(active)
        slots.open(len(active), active[0].budget)
        while active:
            positions = [row.position for row in active]
            slots.positions, slots.longest = (
                torch.tensor(positions, device=device),
                max(positions) + 1,
            )
            fed = torch.tensor([row.tokens[row.position] for row in active], device=device)
            states = self.model.base_model(
                input_ids=fed[:, None], position_ids=slots.positions[:, None], use_cache=False
            ).last_hidden_state[:, 0]
            for row in active:
                row.position += 1
            # Rows that are still reading their prompt need no logits.
            if ready := [i for i, row in enumerate(active) if row.position == len(row.tokens)]:
                logits = self.model.get_output_embeddings()(states[ready])
                self._advance([active[i] for i in ready], logits, decoding)
            for slot in reversed(range(len(active))):
                if active[slot].finished:
                    on_finish()
                    if waiting:
                        active[slot] = waiting.popleft()
                    elif (last := active.pop()) and slot < len(active):
                        slots.move(len(active), slot, last.position)
                        active[slot] = last

    def _run_decoder(
        self, rows: list[Row], decoding: Decoding, on_finish: Callable[[], object]
    ) -> None:
        """Encode the padded sources once. Then decode in step, and drop the rows that finish."""
        self._check_memory(rows)
        device = self.model.device
        sources = [torch.tensor(row.source, device=device) for row in rows]
        mask = pad_sequence([torch.ones_like(ids) for ids in sources], batch_first=True)
        encoded = self.model.get_encoder()(pad_sequence(sources, batch_first=True), mask)[0]
        caches: dict[str, Any] = {}  # by the argument's name, which transformers has changed
        position = 0
        while rows:
            fed = torch.tensor([row.tokens[position] for row in rows], device=device)
            output = self.model(
                attention_mask=mask,
                encoder_outputs=transformers.modeling_outputs.BaseModelOutput(encoded),
                decoder_input_ids=fed[:, None],
                use_cache=True,
                **caches,
            )
            caches = {k: part for k, part in output.items() if isinstance(part, transformers.Cache)}
            position += 1
            if ready := [i for i, row in enumerate(rows) if position == len(row.tokens)]:
                self._advance([rows[i] for i in ready], output.logits[ready, 0], decoding)
            live = [i for i, row in enumerate(rows) if not row.finished]
            for _ in range(len(rows) - len(live)):
                on_finish()
            if 0 < len(live) < len(rows):
                for cache in caches.values():
                    cache.batch_select_indices(torch.tensor(live, device=device))
                encoded, mask = encoded[live], mask[live]
            rows = [rows[i] for i in live]

    def _run_library(
        self, rows: list[Row], decoding: Decoding, on_finish: Callable[[], object]
    ) -> None:
        """Let ``generate`` keep the model's state, while this class still picks every token."""
        # Rows of one prompt length need no padding, which recurrent models cannot ignore.
        for length in sorted({len(row.tokens) for row in rows}):
            group = [row for row in rows if len(row.tokens) == length and not row.finished]
            if not group:
                continue
            self._check_memory(group)
            prompts = torch.tensor([row.tokens for row in group], device=self.model.device)

            def force(_: Tensor, logits: Tensor, group: list[Row] = group) -> Tensor:
                live = [i for i, row in enumerate(group) if not row.finished]
                forced = torch.zeros_like(logits)
                forced[live, self._advance([group[i] for i in live], logits[live], decoding)] = 1
                return forced

            def finished(ids: Tensor, _: Tensor, group: list[Row] = group, **__: Any) -> Tensor:
                return torch.tensor([row.finished for row in group], device=ids.device)

            # A fresh configuration, so that no penalty or sampler stored with the model applies.
            self.model.generation_config = transformers.GenerationConfig(
                max_length=max(row.budget for row in group), do_sample=False
            )
            self.model.generate(
                prompts,
                attention_mask=torch.ones_like(prompts),
                logits_processor=transformers.LogitsProcessorList([force]),
                stopping_criteria=transformers.StoppingCriteriaList([finished]),
            )
            for _ in group:
                on_finish()
