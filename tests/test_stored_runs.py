"""A training run in the cache: deleted, damaged, read-only, and stored without checksums."""

import errno
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from tokenlaws import InputError
from tokenlaws.models import _device, training
from tokenlaws.models.training.loop import Trainer
from tokenlaws.support import cache as store
from tokenlaws.support import machine

DOCS = ["the cat sat on the mat " * 10]
RECIPE = training.Recipe(1, 32, 1, 16, batch_size=2, precision="float32")
FIRST = training.Recipe(1, 4, 1, 4, batch_size=2, precision="float32")  # formats/training-1
TEXT = ["text/ids.npy", "text/settings.json", "text/tokenizer.json"]
SNAPSHOT = ["config.json", "generation_config.json", "history.csv", "model.safetensors"]
FILES = TEXT + [f"step-1/{n}" for n in (*SNAPSHOT, "tokenizer.json", "tokenizer_config.json")]
CHECKSUMS = ["text/checksums.json", "step-1/checksums.json"]


def train(stop=0.7, recipe=RECIPE):
    return training.train(DOCS, 2, recipe, stop=stop)


def contents(folder):
    """Every file that does not hold a time."""
    timed = ("history.csv", "checksums.json", "checkpoint.safetensors")
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.name in timed or path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def original():
    return train()


@pytest.fixture
def folder(original, cache):
    return Path(shutil.copytree(original.folder, cache / "models" / original.folder.name))


@pytest.fixture
def released(cache):
    shutil.copytree(Path(__file__).parent / "formats/training-1", cache / "models")
    return next((cache / "models").iterdir())


@pytest.fixture
def steps(monkeypatch):
    """The number of threads at each step that is taken."""
    taken, real = [], Trainer.step

    def step(*args, **options):
        taken.append(torch.get_num_threads())
        return real(*args, **options)

    monkeypatch.setattr(Trainer, "step", step)
    return taken


@pytest.mark.parametrize("name", [*FILES, *CHECKSUMS, "text", "step-0", "step-2", "step-4"])
def test_anything_deleted_is_made_again(original, folder, name):
    (shutil.rmtree if (folder / name).is_dir() else os.remove)(folder / name)
    assert train().history().loss.equals(original.history().loss)
    assert contents(folder) == contents(original.folder)


def test_a_repair_keeps_a_later_checkpoint(folder, steps):
    shutil.rmtree(folder / "step-1")
    train()
    assert len(steps) == 1
    run = train(1)
    assert len(steps) == 1 + run.total_steps - 4
    shutil.rmtree(folder / "step-2")
    assert not (train(1).folder / "checkpoint.safetensors").exists()


def harms(data):
    middle = len(data) * 3 // 4
    size = min(4096, len(data) // 4)
    return [b"", data[: len(data) // 2], data[: middle - size] + bytes(size) + data[middle:]]


@pytest.mark.parametrize("name", [*FILES, *CHECKSUMS, "checkpoint.safetensors"])
def test_damage_is_named(folder, name):
    for data in harms((folder / name).read_bytes()):
        (folder / name).write_bytes(data)
        with pytest.raises(InputError, match=re.escape(f"{folder / name} is damaged")):
            train(1)


def test_a_run_of_format_1_resumes_from_its_checkpoint(released, steps):
    assert train(1, FIRST).total_steps == len(steps) + 1


def test_a_run_checks_what_it_reads(folder):
    run = train()
    (run.path() / "history.csv").write_text("step,loss,cpu_seconds\n")
    (folder / "text/ids.npy").unlink()
    for read in (run.load, run.history):
        with pytest.raises(InputError, match="history.csv is damaged"):
            read()
    with pytest.raises(InputError, match="text is missing"):
        run.training_ids()


def test_a_run_without_checksums_is_found_and_left_alone(released, steps):
    before = contents(released)
    assert train(0.01, FIRST).folder == released and contents(released) == before
    (released / "text/ids.npy").unlink()
    assert train(0.01, FIRST).load().config.n_embd == 4
    assert not steps and contents(released)[Path(TEXT[0])] == before[Path(TEXT[0])]


def test_a_run_of_format_2_resumes_from_its_checkpoint(cache, steps):
    shutil.copytree(Path(__file__).parent / "formats/cache-2", cache)  # filled by a release
    (folder,) = (cache / "models").iterdir()
    assert train(0.01, FIRST).folder == folder and not steps
    assert train(1, FIRST).total_steps == len(steps) + 1


def test_a_finished_run_opens_in_a_read_only_cache(original, folder, monkeypatch):
    def refuse(*_, **__):  # permissions do not bind root, so refuse by hand
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(os, "mkdir", refuse)
    monkeypatch.setattr("filelock.FileLock.acquire", refuse)
    assert train().history().equals(original.history())
    with pytest.raises(InputError, match="Read-only.*TOKENLAWS_CACHE"):
        train(1)


def test_only_the_drafts_of_dead_processes_are_removed(folder):
    code = (
        "import os, pathlib; from tokenlaws.support import cache\n"
        f"with cache.atomic(pathlib.Path({str(folder / 'lost')!r})): os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    (folder / ".partial-q1_w2e3r").mkdir()
    with store.atomic(folder / "live") as draft:
        draft.touch()
        assert len(list(folder.glob(".partial-*"))) == 3
        train()
        assert list(folder.glob(".partial-*")) == [draft.parent]


def test_numpy_scalars_name_the_same_run(folder):
    recipe = replace(RECIPE, layers=np.int64(1), seed=np.uint8(0), dropout=np.float64(0.1))
    assert training.train(DOCS, np.int32(2), recipe, shuffled=np.False_, stop=0.7).folder == folder
    assert store.key({"a": [np.int8(1), np.float32(0.5)]}) == store.key({"a": [1, 0.5]})


@pytest.mark.skipif(machine.cores() < 2, reason="needs two processors")
@pytest.mark.slow
def test_a_run_resumes_on_the_threads_that_it_began_with(cache, steps, monkeypatch):
    monkeypatch.setenv("TOKENLAWS_DEVICE", "cpu")
    with _device.threads(2):
        unbroken = contents(train(1).folder)
        shutil.rmtree(cache)
        train(0.2)
    with _device.threads(1):
        assert contents(train(1).folder) == unbroken
        assert set(steps) == {2} and torch.get_num_threads() == 1


def test_a_rate_of_0_names_one_run_however_it_was_spelt(cache, steps):
    whole, real = replace(RECIPE, dropout=0), replace(RECIPE, dropout=0.0)
    folder = train(recipe=whole).folder
    steps.clear()
    assert train(recipe=real).folder == folder
    # The first release put dropout=0 into the key as it was given.
    settings = json.loads((folder / "text/settings.json").read_text()) | {"dropout": 0}
    del settings["format"]
    earlier = folder.rename(folder.with_name(store.key(1, settings, DOCS)))
    assert train(recipe=whole).folder == train(recipe=real).folder == earlier != folder
    assert not steps
