"""A model's shape, and how it is trained."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from tokenlaws.support.errors import InputError, check_choice, check_integer, check_number

RATES = ("dropout", "learning_rate", "matrix_rate")


@dataclass(frozen=True)
class Recipe:
    """A model and its training. The shape's defaults are Table 1 of Berman and Stapleton (2026).

    That paper gives no head count or optimiser. Ours are four heads of 64 features, and one of two
    optimisers. With either, the gradient's norm is clipped at 1, the rates rise over the first 3%
    of steps, and Adam's betas are 0.9 and 0.98.

    Attributes:
        layers: The number of transformer blocks.
        width: The features of each token.
        heads: The attention heads of each block. They must divide ``width``.
        context: The tokens in a window.
        dropout: The share of features and attention weights that is dropped in training.
        epochs: The passes over the text.
        batch_size: The windows in a step.
        learning_rate: Adam's peak rate.
        precision: Of matrix products: ``float32``, ``bfloat16``, ``float16`` or ``auto``, which
            chooses by device.
        seed: Fixes the first weights, the order of the windows and the dropout.
        optimizer: ``adamw`` has weight decay 0.1 on matrices, and a rate that falls along a cosine
            to a tenth of its peak. ``muon`` learns several times faster. It trains the blocks'
            matrices with Muon and the rest with Adam, without weight decay, at rates that stay
            flat for half the steps and then fall linearly to 0. Muon's Nesterov momentum is 0.9,
            where torch's default is 0.95.
        matrix_rate: Muon's peak rate.
        steps: Train for this many steps, in place of a number of ``epochs``.

    Example:
        >>> from tokenlaws.models import training
        >>> small = training.Recipe(layers=2, width=64)
        >>> small.layers, small.width, small.heads, small.context
        (2, 64, 4, 128)
    """

    layers: int = 6
    width: int = 256
    heads: int = 4
    context: int = 128
    dropout: float = 0.1
    epochs: int = 1
    batch_size: int = 8
    learning_rate: float = 1e-3
    precision: str = "auto"
    seed: int = 0
    optimizer: str = "adamw"
    matrix_rate: float = 0.01
    steps: int | None = None

    def __post_init__(self) -> None:
        for name in ("layers", "width", "heads", "epochs", "batch_size"):
            check_integer(name, getattr(self, name), 1, 4096)
        check_integer("context", self.context, 4, 4096)
        check_integer("seed", self.seed)
        check_number("dropout", self.dropout, 0, 0.9)
        for name in ("learning_rate", "matrix_rate"):
            check_number(name, getattr(self, name), 1e-9, 1e9)
        check_choice("optimizer", self.optimizer, ("adamw", "muon"))
        if self.steps is not None:
            check_integer("steps", self.steps, 1, 1_000_000)
            if self.epochs != 1:
                raise InputError("Give either steps or epochs. Set steps to None to use epochs.")
        if self.width % self.heads:
            raise InputError(f"width ({self.width}) must be a multiple of heads ({self.heads}).")
        # Equal recipes must name the same stored run: 0 and 0.0, or a NumPy scalar and its value.
        for name, value in asdict(self).items():
            object.__setattr__(
                self, name, float(value) if name in RATES else np.asarray(value).item()
            )


def settings(recipe: Recipe) -> dict[str, Any]:
    """What goes into a run's key. A field that is not in use stays out, as in stored runs."""
    used = asdict(recipe)
    if recipe.optimizer == "adamw":
        del used["optimizer"], used["matrix_rate"]
    if recipe.steps is None:
        del used["steps"]
    return used


def schedule(recipe: Recipe, step: int, total: int) -> float:
    """The share of its peak that a learning rate has at this step."""
    warm_up = min(1, (step + 1) / (0.03 * total))
    if recipe.optimizer == "muon":
        return warm_up * min(1, 2 * (1 - step / total))
    return warm_up * (0.55 + 0.45 * math.cos(math.pi * step / total))
