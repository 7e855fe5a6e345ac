"""The training loop. Its callers choose the order of the windows, and what to keep."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from tokenlaws.models import _device
from tokenlaws.models.training import _recipe
from tokenlaws.models.training._step import Stepper
from tokenlaws.support import progress


class Loop:
    """Trains ``model`` on ``windows[order]``, in batches. The schedule ends with ``order``."""

    def __init__(
        self, model: Any, recipe: _recipe.Recipe, windows: Tensor, order: NDArray[np.int64]
    ) -> None:
        boost = recipe.matrix_rate / recipe.learning_rate if recipe.optimizer == "muon" else None
        precision = _device.precision(recipe.precision)
        self.stepper = Stepper(model, recipe.batch_size, precision, recipe.seed, boost)
        self.recipe, self.windows, self.order = recipe, windows, order

    def run(self, steps: range) -> Iterator[float]:
        """Take these steps of the schedule, and yield the loss after each."""
        size = self.recipe.batch_size
        total = math.ceil(len(self.order) / size)
        for step in progress.bar("Training", steps):
            batch = self.windows[self.order[step * size :][:size]].long()
            loss = self.stepper.step(batch, _recipe.learning_rate(self.recipe, step, total), step)
            if not math.isfinite(loss):
                raise FloatingPointError(
                    f"The loss is {loss} at step {step + 1:,}. Lower learning_rate, or use "
                    "precision='float32'."
                )
            yield loss
