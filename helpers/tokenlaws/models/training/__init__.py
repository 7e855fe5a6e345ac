"""Train a small GPT-2 from scratch on a corpus cut at one BPE depth. Runs are cached and resume."""

import math
import time
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import pandas as pd
import tokenizers
import torch
import transformers
from numpy.typing import NDArray

from tokenlaws import bpe
from tokenlaws.models import _device, _pretrained
from tokenlaws.models._cpu import threads
from tokenlaws.models.training import _checkpoint, _recipe, _runs
from tokenlaws.models.training._recipe import Recipe
from tokenlaws.models.training.loop import Loop
from tokenlaws.support import cache, machine, stored
from tokenlaws.support.errors import InputError, check_documents, check_integer

__all__ = ["Recipe", "Trained", "build", "train"]

FORMAT = 1  # of a run's key
SNAPSHOTS = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.7, 1)
CHECKPOINT_SECONDS = 60.0


def build(vocabulary: int, recipe: Recipe | None = None) -> Any:
    """An untrained ``GPT2LMHeadModel`` with tied embeddings.

    Args:
        vocabulary: The number of token types.
        recipe: Its shape, dropout and seed.

    Returns:
        The model, on the CPU.

    Example:
        >>> from tokenlaws.models import training
        >>> training.build(100, training.Recipe(layers=1, width=32, context=16)).num_parameters()
        16480
    """
    recipe = recipe or Recipe()
    config = transformers.GPT2Config(
        vocab_size=vocabulary,
        n_layer=recipe.layers,
        n_embd=recipe.width,
        n_head=recipe.heads,
        n_positions=recipe.context,
        bos_token_id=None,
        eos_token_id=None,
        **dict.fromkeys(("embd_pdrop", "attn_pdrop", "resid_pdrop"), recipe.dropout),
    )
    with torch.random.fork_rng([]):
        torch.manual_seed(recipe.seed)
        return transformers.GPT2LMHeadModel(config)


@dataclass(frozen=True)
class Trained:
    """A run in the cache. Each snapshot is a folder that ``from_pretrained`` opens.

    Attributes:
        folder: The run's folder.
        steps: The steps at which the model was saved, from 0 (untrained) to the last.
        total_steps: The length of the whole schedule.
    """

    folder: Path
    steps: list[int]
    total_steps: int

    def path(self, step: int | None = None) -> Path:
        """Where a snapshot is.

        Args:
            step: One of ``steps``. The default is the last.

        Returns:
            Its folder.
        """
        if step is not None and step not in self.steps:
            raise InputError(f"There is no snapshot at step {step}. Choose from {self.steps}.")
        return self.folder / f"step-{self.steps[-1] if step is None else step}"

    def load(self, step: int | None = None) -> Any:
        """Check a snapshot's files and load it.

        Args:
            step: One of ``steps``. The default is the last.

        Returns:
            A ``GPT2LMHeadModel`` on the best device, with dropout off.
        """
        with _pretrained.quiet():
            model = transformers.GPT2LMHeadModel.from_pretrained(
                _runs.required(self.path(step)), use_safetensors=True
            )
        return model.to(_device.device()).eval()

    @cached_property
    def tokenizer(self) -> tokenizers.Tokenizer:
        """The tokeniser, learnt on the training documents."""
        return tokenizers.Tokenizer.from_file(
            str(_runs.required(self.folder / "text/tokenizer.json"))
        )

    def training_ids(self) -> NDArray[np.int32]:
        """The text that the model was trained on.

        Returns:
            The documents as one stream of ids, before any shuffling.
        """
        return np.load(_runs.required(self.folder / "text/ids.npy"), allow_pickle=False)

    def history(self) -> pd.DataFrame:
        """How the training went.

        Returns:
            The training ``loss`` in nats at each ``step``, and the ``cpu_seconds`` spent up to it.
        """
        return pd.read_csv(_runs.required(self.path() / "history.csv"))


def train(
    docs: Sequence[str],
    depth: int,
    recipe: Recipe | None = None,
    *,
    boundary: str = "none",
    shuffled: bool = False,
    stop: float = 1.0,
) -> Trained:
    """Learn ``depth`` merges and then a model on ``docs``, or pick the run up from the cache.

    The documents are joined into one stream and cut into windows, which are visited in random
    order. With ``epochs``, every depth therefore sees the same text in a different number of
    steps. With ``steps`` it sees the same number of tokens.

    Float sums depend on the number of threads, so a run that resumes on a CPU uses the number that
    it began with, and ends with exactly the weights of an unbroken run. It warns where it cannot.

    Args:
        docs: The training documents.
        depth: The number of merges.
        recipe: The model and its training.
        boundary: See ``bpe.train``.
        shuffled: Shuffle the tokens across the whole corpus first: a control with no dependence.
        stop: End at this share of the schedule, one of 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.7 and 1.
            The other runs have a snapshot there to compare with.

    Returns:
        The run, with its snapshots and tokeniser.

    Raises:
        FloatingPointError: The loss is not finite.
        InputError: A stored file is damaged. Once it is deleted, it is made again.

    Example:
        >>> from tokenlaws.models import training
        >>> docs = ["the cat sat on the mat. " * 20, "the dog lay by the door. " * 20]
        >>> run = training.train(docs, 10, training.Recipe(layers=1, width=32, context=16, steps=5))
        >>> run.steps
        [0, 1, 2, 4, 5]
        >>> first, *_, last = run.history()["loss"]
        >>> last < first
        True
    """
    check_documents(docs)
    check_integer("depth", depth, 0, bpe.MAX_MERGES)
    if stop not in SNAPSHOTS[1:]:
        raise InputError(f"stop must be one of {SNAPSHOTS[1:]}, not {stop!r}.")
    recipe = recipe or Recipe()
    recipe = replace(recipe, precision=_device.precision(recipe.precision))
    settings = _recipe.settings(recipe) | {"depth": int(depth), "boundary": boundary}
    settings["shuffled"] = cache.plain(shuffled)
    folder = cache.folder("models") / cache.key(FORMAT, settings, list(docs))
    cache.sweep(folder)
    if _has_text(folder, docs):  # a finished run needs no lock, so its cache may be read-only
        run, _ = _plan(folder, recipe, shuffled, stop)
        if not _missing(run):
            return run
    with cache.writing(folder), filelock.FileLock(f"{folder}.lock"):  # a second process waits
        if not _runs.complete(folder / "text"):
            _runs.write_text(folder / "text", *_encode(docs, depth, boundary, recipe), settings)
        run, windows = _plan(folder, recipe, shuffled, stop)
        if missing := _missing(run):
            _train_to(run, missing, windows, recipe)
    return run


def _has_text(folder: Path, docs: Sequence[str]) -> bool:
    if not _runs.complete(folder / "text"):
        return False
    if not _runs.has_checksums(folder / "text"):  # any ids look right, so work them out again
        run = Trained(folder, [], 0)
        spelt = np.array_equal(run.training_ids(), bpe.encode(run.tokenizer, docs)[0])
        with stored.reading(folder / "text/ids.npy"):
            if not spelt:
                raise ValueError("it does not spell the documents")
    return True


def _encode(
    docs: Sequence[str], depth: int, boundary: str, recipe: Recipe
) -> tuple[tokenizers.Tokenizer, NDArray[np.int32]]:
    merged = bpe.train(docs, depth, boundary)
    tokenizer = merged.to_tokenizer()
    ids, _ = bpe.encode(tokenizer, docs)
    if merged.depth < depth or len(ids) <= recipe.context:
        raise InputError(
            f"The corpus is too small for {depth:,} merges and a context of {recipe.context}. "
            "Use more text, or lower either."
        )
    return tokenizer, ids


def _plan(
    folder: Path, recipe: Recipe, shuffled: bool, stop: float
) -> tuple[Trained, torch.Tensor]:
    """The run's schedule, and the windows that it trains on."""
    ids = Trained(folder, [], 0).training_ids()
    if shuffled:
        np.random.default_rng(recipe.seed).shuffle(ids)
    windows = torch.from_numpy(ids).unfold(0, recipe.context + 1, recipe.context)
    total = recipe.steps or math.ceil(len(windows) * recipe.epochs / recipe.batch_size)
    steps = sorted({math.ceil(total * share) for share in SNAPSHOTS if share <= stop})
    return Trained(folder, steps, total), windows


def _missing(run: Trained) -> list[int]:
    return [step for step in run.steps if not _runs.complete(run.path(step))]


def _machine(folder: Path) -> dict[str, Any]:
    """The device and threads to train on: those that the run began with, where they are at hand."""
    here: dict[str, Any] = {"device": _device.device().type, "threads": threads.usual()}
    began = _runs.machine(folder) or here
    if began["device"] == here["device"] == "cpu" and began["threads"] <= machine.cores():
        return began
    if "cpu" in (began["device"], here["device"]):
        warnings.warn(
            "This run began on {device} with {threads} threads, which cannot be used here. It goes "
            "on, but rounding will set it apart from an unbroken run.".format(**began),
            stacklevel=4,
        )
    return here


def _train_to(run: Trained, missing: list[int], windows: torch.Tensor, recipe: Recipe) -> None:
    """Write the missing snapshots, with as little training as the stored files allow."""
    where, wanted = _machine(run.folder), []
    for step in missing:
        if run.path(step).exists():
            model = build(run.tokenizer.get_vocab_size(), recipe)
            if (history := _runs.salvage(run.path(step), model)) is not None:
                _runs.write_snapshot(run.path(step), model, run.tokenizer, history, where)
                continue
        wanted.append(step)
    checkpoint = run.folder / "checkpoint.safetensors"
    state = _checkpoint.read(checkpoint)
    reached = len(state[1]["history"]) if state else 0
    with threads.using(where["threads"]):
        if passed := [step for step in wanted if step < reached]:
            _fit(run, passed, windows, recipe, where)
        if ahead := [step for step in wanted if step >= reached]:
            _fit(run, ahead, windows, recipe, where, checkpoint, state)
    if (run.folder / f"step-{run.total_steps}").exists():
        checkpoint.unlink(missing_ok=True)


def _fit(
    run: Trained,
    wanted: list[int],
    windows: torch.Tensor,
    recipe: Recipe,
    where: dict[str, Any],
    checkpoint: Path | None = None,
    state: _checkpoint.State | None = None,
) -> None:
    """Train from ``state``, or from the start, and take a snapshot at each ``wanted`` step."""
    model = build(run.tokenizer.get_vocab_size(), recipe)
    draws = np.random.default_rng(recipe.seed)
    needed = (recipe.steps or 0) * recipe.batch_size or recipe.epochs * len(windows)
    passes = [draws.permutation(len(windows)) for _ in range(math.ceil(needed / len(windows)))]
    loop = Loop(model, recipe, windows, np.concatenate(passes)[:needed])
    history = _checkpoint.restore(loop.stepper, state) if state else []

    def snapshot() -> None:
        if len(history) in wanted:
            _runs.write_snapshot(run.path(len(history)), model, run.tokenizer, history, where)

    origin = time.process_time() - (history[-1][1] if history else 0)
    saved, last = time.monotonic(), wanted[-1]
    snapshot()
    for loss in loop.run(range(len(history), last)):
        history.append([loss, time.process_time() - origin])
        snapshot()
        if checkpoint and len(history) < last and time.monotonic() - saved > CHECKPOINT_SECONDS:
            _checkpoint.save(loop.stepper, history, checkpoint)
            saved = time.monotonic()
    if checkpoint and last < run.total_steps:
        _checkpoint.save(loop.stepper, history, checkpoint)  # for a later call with a higher stop
