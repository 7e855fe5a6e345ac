"""Continue token sequences with a pretrained model, as fast as the machine allows."""

from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from tokenlaws.models import _device
from tokenlaws.models._decoding import Decoding
from tokenlaws.models.local import _slots, weights
from tokenlaws.models.local._sampling import choose


@dataclass(eq=False)
class Row:
    """One document. ``tokens`` starts as the prompt and grows to at most ``budget`` tokens."""

    tokens: list[int]
    budget: int
    uniforms: NDArray[np.float32]  # one for each position
    ends: Collection[int] = ()  # tokens that end it, besides the model's own
    source: Collection[int] = ()  # what an encoder reads
    ended: bool = False  # by an end-of-text token, which is not kept
    position: int = 0  # of the next token to feed

    @property
    def finished(self) -> bool:
        return self.ended or len(self.tokens) >= self.budget


class Engine:
    """Takes over a model. Those that ``Slots`` cannot serve keep the library's own cache."""

    def __init__(self, model: transformers.PreTrainedModel, precision: str) -> None:
        weights.convert(model, precision)
        self.model = model
        dtype = _device.INFERENCE[precision]
        # Of the cached keys and values. Pythia's keys need float32, as weights.convert explains.
        self.types = (torch.float32 if model.config.model_type == "gpt_neox" else dtype, dtype)
        self.slots = _slots.Slots(model, self.types) if _slots.supported(model) else None
        self.ends = set(np.ravel(model.generation_config.eos_token_id))

    @torch.inference_mode()
    @_device.threads()
    def run(
        self,
        rows: list[Row],
        decoding: Decoding,
        batch_size: int,
        on_finish: Callable[[Row], object] = lambda row: None,
    ) -> int:
        """Finish every row. Out of memory, halve the batch and go on. Returns the batch used.

        ``on_finish`` is given each row as it ends. If it raises the row's budget, the row goes on.
        """
        self.decoding, self.on_finish = decoding, on_finish
        while waiting := [row for row in rows if not row.finished]:
            waiting.sort(key=lambda row: -row.budget)
            try:
                self._check_memory(waiting[:batch_size])
                if self.slots:
                    self._run_in_slots(self.slots, waiting[:batch_size], waiting[batch_size:])
                else:
                    self._run_in_step(waiting[:batch_size])
            except (MemoryError, RuntimeError) as error:
                if not _device.out_of_memory(error):
                    raise
                batch_size = min(batch_size, len(waiting)) // 2
                if batch_size == 0:
                    raise MemoryError(
                        "Out of memory with one document at a time. Use a smaller model, fewer "
                        "tokens, or a 16-bit precision. Finished documents are kept."
                    ) from None
            finally:
                if self.slots:
                    self.slots.open(0, 0)
        return batch_size

    def _check_memory(self, rows: list[Row]) -> None:
        """Ask first: Linux kills a process that outgrows memory, and a Mac starts to swap."""
        config = self.model.config.get_text_config()
        heads = getattr(config, "num_attention_heads", 0)  # a recurrent model has none
        key_heads = getattr(config, "num_key_value_heads", None) or heads
        width = getattr(config, "head_dim", None) or config.hidden_size // max(heads, 1)
        # Unwritten cells count too: where Linux hands out huge pages, they take memory.
        tokens = len(rows) * max(row.budget + len(row.source) for row in rows)
        cells = tokens * config.num_hidden_layers * key_heads * width
        # The other fifth is for logits and activations.
        if cells * sum(kind.itemsize for kind in self.types) > 0.8 * _device.free_memory():
            raise MemoryError

    def _advance(self, rows: list[Row], logits: Tensor) -> list[Row]:
        """Draw each row's next token. Returns the rows that this finishes."""
        uniforms = np.array([row.uniforms[len(row.tokens)] for row in rows])
        tokens = choose(logits, self.decoding, torch.from_numpy(uniforms).to(logits.device))
        for row, token in zip(rows, tokens.tolist(), strict=True):
            row.ended = token in self.ends or token in row.ends
            if not row.ended:
                row.tokens.append(token)
        finished = [row for row in rows if row.finished]
        for row in finished:
            self.on_finish(row)
        return finished

    def _run_in_slots(self, slots: _slots.Slots, active: list[Row], rest: list[Row]) -> None:
        """Each row has its own position, and a finished row's slot goes to one that is waiting."""
        for row in active + rest:
            row.position = 0
        waiting = deque(rest)
        slots.open(len(active), active[0].budget)
        while active:
            tokens = [row.tokens[row.position] for row in active]
            states = slots.step(tokens, [row.position for row in active])
            for row in active:
                row.position += 1
            # Rows that are still reading their prompt need no logits.
            ready = [slot for slot, row in enumerate(active) if row.position == len(row.tokens)]
            if not ready:
                continue
            logits = self.model.get_output_embeddings()(states[ready])
            for row in reversed(self._advance([active[slot] for slot in ready], logits)):
                slot = active.index(row)
                if waiting:
                    active[slot] = waiting.popleft()
                elif (last := active.pop()) is not row:
                    slots.move(len(active), slot, last.position)
                    active[slot] = last

    def _run_in_step(self, rows: list[Row]) -> None:
        """All rows are at one position, so none is padded. A row leaves when it is finished."""
        device = self.model.device
        encodes = self.model.config.is_encoder_decoder
        if encodes:
            sources = [torch.tensor(row.source, device=device) for row in rows]
            mask = pad_sequence([torch.ones_like(ids) for ids in sources], batch_first=True)
            encoded = self.model.get_encoder()(pad_sequence(sources, batch_first=True), mask)[0]
        caches: dict[str, transformers.Cache] = {}  # by the argument's name, which varies
        use_cache = self.model.config.model_type != "rwkv"  # whose state mixes up the rows
        length = 0
        while rows:
            length += 1
            start = length - 1 if caches else 0  # a model with no cache reads everything again
            ids = torch.tensor([row.tokens[start:length] for row in rows], device=device)
            inputs = {"input_ids": ids}
            if encodes:
                inputs = {
                    "decoder_input_ids": ids,
                    "attention_mask": mask,
                    "encoder_outputs": transformers.modeling_outputs.BaseModelOutput(encoded),
                }
            output = self.model(**inputs, **caches, use_cache=use_cache)
            caches = {
                name: part for name, part in output.items() if isinstance(part, transformers.Cache)
            }
            ready = [place for place, row in enumerate(rows) if len(row.tokens) == length]
            if not ready:
                continue
            if finished := self._advance([rows[i] for i in ready], output.logits[ready, -1]):
                live = [place for place, row in enumerate(rows) if row not in finished]
                rows = [rows[place] for place in live]
                for cache in caches.values():
                    cache.reorder_cache(torch.tensor(live, dtype=torch.long))
                if encodes:
                    encoded, mask = encoded[live], mask[live]
