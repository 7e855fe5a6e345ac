"""Training the paper's GPT-2 at 10,000 merges, against a plain float32 loop on the same model."""

from collections.abc import Callable

import torch
from _timing import timed

from tokenlaws.models import _device, training
from tokenlaws.models.training.loop import Trainer

VOCABULARY, STEPS = 10_115, 15
windows = torch.randint(VOCABULARY, (8, 129), device=_device.device())
model = training.build(VOCABULARY).to(_device.device()).train()
optimizer = torch.optim.AdamW(model.parameters())
trainer = Trainer(training.build(VOCABULARY), training.Recipe())


def plain(_: int) -> float:
    logits = model(windows[:, :-1]).logits
    loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1), windows[:, 1:].flatten())
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()
    return loss.item()


def rate(step: Callable[[int], float]) -> float:
    step(0), step(1)
    return STEPS * windows[:, 1:].numel() / timed(lambda: [step(n) for n in range(STEPS)])[1]


ours, theirs = rate(lambda number: trainer.step(windows, 1, number)), rate(plain)
print(f"{_device.device()}, {torch.get_num_threads()} threads, ours in {_device.precision()}")
print(f"ours {ours:,.0f} tokens/s; plain {theirs:,.0f} tokens/s; ratio={ours / theirs:.2f}")
