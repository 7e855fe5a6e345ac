"""Train a transformer on a fixed amount of computation, to compare vocabularies fairly."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from tokenlaws.models import _device, training
from tokenlaws.models._cpu import threads
from tokenlaws.models.training.loop import Loop
from tokenlaws.support.errors import InputError

__all__ = ["losses", "within"]


def cost(recipe: training.Recipe, size: int) -> int:
    """The floating-point operations of training on one token, as :func:`within` counts them."""
    return 6 * recipe.width * (recipe.layers * (12 * recipe.width + recipe.context) + size)


def within(recipe: training.Recipe, size: int, operations: float) -> training.Recipe:
    """The recipe, with as many steps as this many floating-point ``operations`` pay for.

    A token costs 6 operations for each weight of the blocks (12 width² a layer) and of the output
    layer (``size`` times width), and 6 width for each place in the context, in each layer.

    Args:
        recipe: The model and its training.
        size: The number of token types.
        operations: The budget.

    Returns:
        A copy of the recipe, with its ``steps`` set and its ``precision`` chosen.
    """
    steps = round(operations / (cost(recipe, size) * recipe.context * recipe.batch_size))
    return replace(recipe, steps=max(steps, 1), precision=_device.precision(recipe.precision))


def losses(ids: Any, held_out: Any, recipe: training.Recipe, size: int) -> NDArray[np.float64]:
    """Train on one stream for ``recipe.steps``, and return the nats of each ``held_out`` token.

    Each pass cuts the stream into windows afresh, and shuffles them. No model is stored.

    Args:
        ids: The training text, as one stream of ids.
        held_out: The text to score, which is taken to follow it.
        recipe: The model and its training.
        size: The number of token types.

    Returns:
        -ln p of each held-out token.
    """
    if recipe.steps is None or len(ids) <= recipe.context:
        raise InputError("This needs a recipe with steps, and a text longer than its context.")
    model, draws = training.build(size, recipe), np.random.default_rng(recipe.seed)
    windows = torch.as_tensor(ids).unfold(0, recipe.context + 1, 1)
    passes = math.ceil(recipe.steps * recipe.batch_size * recipe.context / len(windows)) + 1
    starts = np.concatenate([_one_pass(len(windows), recipe.context, draws) for _ in range(passes)])
    loop = Loop(model, recipe, windows, np.resize(starts, recipe.steps * recipe.batch_size))
    with threads.using():
        for _ in loop.run(range(recipe.steps)):
            pass
        plain = training.build(size, recipe)  # the stepper tuned its own for one shape of batch
        plain.load_state_dict(model.state_dict())
        return _score(plain.to(model.device).eval(), ids, held_out, loop.stepper.precision)


def _one_pass(places: int, context: int, draws: np.random.Generator) -> NDArray[np.int64]:
    return draws.permutation(np.arange(draws.integers(min(context, places)), places, context))


@torch.inference_mode()
def _score(model: Any, before: Any, held_out: Any, precision: str) -> NDArray[np.float64]:
    """Windows overlap by half, so that every token is scored after half a context or more."""
    context, half = model.config.n_positions, model.config.n_positions // 2
    lead, padding = before[-(context + 1 - half) :], np.zeros(half - 1, int)
    stream = torch.as_tensor(np.concatenate([lead, held_out, padding])).to(model.device)
    found = []
    for batch in stream.unfold(0, context + 1, half).split(8 if stream.is_cpu else 32):
        with _device.autocast(precision):
            logits = model(batch[:, :-1], use_cache=False, logits_to_keep=half).logits
        logs = logits.float().log_softmax(-1)
        found.append(-logs.gather(2, batch[:, -half:, None]).flatten())
    return torch.cat(found)[: len(held_out)].cpu().double().numpy()
