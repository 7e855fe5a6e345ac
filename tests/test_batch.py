"""Running chapters with papermill: where their settings come from, and the sweep example."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tokenlaws import InputError
from tokenlaws_book import records
from tokenlaws_book.released import notebook

FIRST = "01_zipf_primer"


def settle(start=notebook.begin, **namespace):
    return start(FIRST, namespace).about["parameters"]


def papermill(folder, path, **parameters):
    command = [sys.executable, "-m", "papermill", path, "out.ipynb"]
    command += [str(part) for pair in parameters.items() for part in ("-p", *pair)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_a_typed_value_beats_the_profile_even_if_it_is_the_default():
    assert settle(profile="colab", corpus=...)["corpus"] == "imdb"
    found = settle(profile="colab", corpus="sotu", compare="[a, b]", rounds=...)
    assert (found["corpus"], found["compare"], found["rounds"]) == ("sotu", ["a", "b"], 1000)


def test_a_notebook_that_spells_out_its_defaults_still_follows_its_profile():
    cell = {"profile": "colab", "corpus": "sotu", "rounds": 7}
    assert [settle(notebook.start, **cell)[key] for key in ("corpus", "rounds")] == ["imdb", 7]
    assert settle(notebook.start, **cell, In=['# Parameters\ncorpus = "sotu"'])["corpus"] == "sotu"


def test_a_misspelt_name_in_a_profile(tmp_path):
    (tmp_path / "mine.yaml").write_text("limt: 5")
    with pytest.raises(InputError, match="Did you mean 'limit'"):
        settle(profile=tmp_path / "mine.yaml")


@pytest.fixture
def copy(root, tmp_path):
    """A copy of the notebooks, in which the default seed has been edited."""
    shutil.copytree(root / "notebooks", tmp_path / "copy/notebooks")
    for path in (tmp_path / "copy/notebooks/profiles").iterdir():
        path.write_text(path.read_text().replace("  seed: 0", "  seed: 41"))
    return tmp_path / "copy"


@pytest.mark.parametrize("folder", [".", "notebooks"])
def test_an_edited_profile_takes_effect_in_jupyter(copy, monkeypatch, folder):
    monkeypatch.chdir(copy / folder)
    assert settle(profile="ci")["seed"] == 41


def test_an_edited_profile_takes_effect_in_papermill_from_any_folder(copy, tmp_path):
    result = papermill(tmp_path, "copy/notebooks/02_entropy_derivation.ipynb", profile="ci")
    assert result.returncode == 0, result.stderr
    assert records.read(tmp_path / "out.ipynb").about["parameters"]["seed"] == 41


def test_a_misspelt_parameter_stops_papermill(root, tmp_path):
    result = papermill(tmp_path, root / f"notebooks/{FIRST}.ipynb", limt=5)
    assert result.returncode and "Did you mean 'limit'" in result.stderr


def test_the_sweep_example_and_the_same_seed(root, copy):
    characters = np.random.default_rng(0).zipf(1.3, 20_000) % 2000 + 0x4E00
    (copy / "novel.txt").write_text("".join(map(chr, characters)), encoding="utf-8")
    command = [sys.executable, root / "book/examples/sweep.py", "sotu", "novel.txt", "sotu"]
    subprocess.run(command, cwd=copy, check=True)
    table = pd.read_csv(copy / "sweep/results.csv").drop(columns="file")
    assert table.word_rule[0] == "words" != table.word_rule[1]
    assert table.loc[0].equals(table.loc[2])
    times = [
        pd.read_json(copy / f"sweep/{n}.ipynb", typ="series").metadata["papermill"] for n in "01"
    ]
    assert times[1]["start_time"] < times[0]["end_time"]  # side by side
