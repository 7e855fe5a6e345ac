"""The training loop. Its callers choose the order of the windows, and what to keep."""

import math
import time
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from transformers import GPT2LMHeadModel

from tokenlaws.models import _device
from tokenlaws.models.training import _tuning
from tokenlaws.models.training._muon import Muon
from tokenlaws.models.training._recipe import Recipe, schedule
from tokenlaws.support import progress
from tokenlaws.support.counts import Integers


class Trainer:
    """Takes over a model, and trains it by a recipe. The model's weights keep their names.

    Attributes:
        history: The loss of each step so far, and the CPU seconds that were spent up to it.
    """

    def __init__(self, model: GPT2LMHeadModel, recipe: Recipe) -> None:
        self.model = model.to(_device.device()).train()
        self.recipe = recipe
        self.precision = _device.precision(recipe.precision)
        self.history: list[list[float]] = []
        dtype = _device.PRECISIONS[self.precision]
        _device.fuse_gelu(model)
        self.dropout = _tuning.adapt(model, recipe, dtype) if _device.tuned() else None

        muon = recipe.optimizer == "muon"
        blocks, matrices, vectors = [], [], []
        for name, weight in model.named_parameters():
            if weight.ndim == 1:
                vectors.append(weight)
            elif muon and name.startswith("transformer.h."):
                blocks.append(weight)
            else:
                matrices.append(weight)
        groups: list[dict] = [
            {"params": matrices, "weight_decay": 0.0 if muon else 0.1},
            {"params": vectors},
        ]
        adam = torch.optim.AdamW(
            groups, recipe.learning_rate, betas=(0.9, 0.98), weight_decay=0, fused=True
        )
        self.optimizers = [adam, Muon(blocks, recipe.matrix_rate, dtype)] if muon else [adam]
        self.scaler = torch.amp.GradScaler(model.device.type, enabled=dtype == torch.float16)

    def run(self, windows: Tensor, order: Integers, last: int) -> Iterator[int]:
        """Train on ``windows[order]``, whose end is the schedule's, up to the step ``last``.

        Yields how many steps have been taken: before the first, and after each.
        """
        size = self.recipe.batch_size
        total = math.ceil(len(order) / size)
        origin = time.process_time() - (self.history[-1][1] if self.history else 0)
        yield len(self.history)
        for step in progress.bar("Training", range(len(self.history), last)):
            batch = windows[order[step * size :][:size]].long()
            loss = self.step(batch, schedule(self.recipe, step, total), step)
            if not math.isfinite(loss):
                raise FloatingPointError(
                    f"The loss is {loss} at step {step + 1:,}. Lower learning_rate, or use "
                    "precision='float32'."
                )
            self.history.append([loss, time.process_time() - origin])
            yield step + 1

    def step(self, windows: Tensor, share: float, number: int) -> float:
        """Learn to predict ``windows[:, 1:]`` at a ``share`` of the peak rates. Returns the loss.

        Dropout depends on the seed and ``number`` alone, so a resumed run repeats it.
        """
        draws = np.random.default_rng([self.recipe.seed, number])
        if self.dropout:
            self.dropout.offsets = draws
        else:
            torch.manual_seed(draws.integers(2**63))
        windows = windows.to(self.model.device)
        with _device.autocast(self.precision):
            logits = self.model(windows[:, :-1], use_cache=False).logits.flatten(0, 1)
        # The gradient of cross-entropy is softmax minus one-hot. Writing it out spares several
        # float32 passes over an array as wide as the vocabulary.
        narrow = logits.is_cpu and logits.dtype == torch.bfloat16
        gradient = logits.detach().softmax(-1, dtype=None if narrow else torch.float32)
        targets = (torch.arange(len(logits), device=logits.device), windows[:, 1:].flatten())
        loss = -gradient[targets].float().log().mean()
        gradient[targets] -= 1
        gradient *= self.scaler.scale(torch.ones((), device=logits.device) / len(logits))
        logits.backward(gradient.to(logits.dtype))
        for optimizer in self.optimizers:
            self.scaler.unscale_(optimizer)
        norm = nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        # Clipping spreads an overflow to every gradient, after the scaler has looked for one.
        if not self.scaler.is_enabled() or norm.isfinite():
            for optimizer in self.optimizers:
                for group in optimizer.param_groups:
                    group["lr"] = share * optimizer.defaults["lr"]
                self.scaler.step(optimizer)
        self.scaler.update()
        self.model.zero_grad()
        return loss.item()
