"""One optimiser step on a ``GPT2LMHeadModel``."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tokenlaws.models import _cpu, _device
from tokenlaws.models.training._muon import Muon
from tokenlaws.models.training._tuning import Masks, adapt


class Stepper:
    """Takes over a model, and trains it with AdamW. The model's weights keep their names.

    With a ``boost``, Muon trains the blocks' matrices, at that multiple of the learning rate.
    """

    def __init__(
        self, model: Any, batch_size: int, precision: str, seed: int, boost: float | None = None
    ) -> None:
        self.model, self.precision, self.seed = model.to(_device.device()).train(), precision, seed
        self.masks: Masks | None = None
        _device.fuse_gelu(model)
        if _cpu.tuned(model.device):
            self.masks = adapt(model, batch_size, _device.PRECISIONS[precision], seed)
        blocks = [p for p in model.transformer.h.parameters() if p.ndim > 1 and boost]
        rest = [p for p in model.parameters() if not any(p is other for other in blocks)]
        groups = [
            {"params": [p for p in rest if (p.ndim > 1) == matrix], "weight_decay": decay}
            for matrix, decay in ((True, 0.0 if boost else 0.1), (False, 0.0))
        ]
        self.optimizers: list[Any] = [torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)]
        self.boost = boost or 1.0
        if boost:
            self.optimizers.append(Muon(blocks, _device.PRECISIONS[precision]))
        self.scaler = torch.amp.GradScaler(model.device.type, enabled=precision == "float16")

    def step(self, windows: Tensor, learning_rate: float, number: int) -> float:
        """Learn to predict ``windows[:, 1:]``, and return the loss.

        Dropout depends on the seed and ``number`` alone, so a resumed run repeats it.
        """
        draws = np.random.default_rng([self.seed, number])
        if self.masks is None:
            torch.manual_seed(int(draws.integers(2**63)))
        else:
            self.masks.offsets = draws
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
        overflowed = self.scaler.is_enabled() and not norm.isfinite()
        for optimizer in [] if overflowed else self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = learning_rate * (self.boost if isinstance(optimizer, Muon) else 1)
            self.scaler.step(optimizer)
        self.scaler.update()
        self.model.zero_grad()
        return loss.item()
