"""Running chapters with papermill: where their settings come from, and the sweep example."""

import inspect
import shutil
import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest

from tokenlaws import InputError, corpora
from tokenlaws_book import batch, experiments, lesson, paths, profiles, records
from tokenlaws_book.released import notebook

FIRST = "01_zipf_primer"


def settle(**namespace):
    return vars(experiments.settings(FIRST, **lesson.begin(FIRST, namespace).given))


def papermill(folder, path, **parameters):
    command = [sys.executable, "-m", "papermill", path, "out.ipynb"]
    command += [str(part) for pair in parameters.items() for part in ("-p", *pair)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_a_typed_value_beats_the_profile_even_if_it_is_the_default():
    assert settle(profile="colab", corpus=...)["corpus"] == "imdb"
    found = settle(profile="colab", corpus="sotu", compare="[a, b]", rounds=...)
    assert (found["corpus"], found["compare"], found["rounds"]) == ("sotu", ["a", "b"], 1000)


def test_a_released_notebook_that_spells_out_its_defaults_still_follows_its_profile():
    def settle(**namespace):
        return notebook.start(FIRST, namespace).about["parameters"]

    cell = {"profile": "colab", "corpus": "sotu", "rounds": 7}
    assert [settle(**cell)[key] for key in ("corpus", "rounds")] == ["imdb", 7]
    assert settle(**cell, In=['# Parameters\ncorpus = "sotu"'])["corpus"] == "sotu"


@pytest.mark.parametrize("start", [notebook.begin, notebook.start])
def test_a_released_notebook_forgets_the_last_profile(start):
    namespace = {"profile": "ci", "rounds": 7}
    assert start(FIRST, namespace).about["parameters"]["limit"] == 1000
    namespace["profile"] = "colab"
    found = start(FIRST, namespace).about["parameters"]
    assert (found["corpus"], found["limit"], found["rounds"]) == ("imdb", None, 7)


def test_a_lessons_own_names_are_never_taken_for_parameters():
    namespace = {"profile": "ci", "seed": 5, "limit": ...}
    assert lesson.begin(FIRST, namespace).given == {"profile": "ci", "seed": 5}
    with pytest.raises(InputError, match="cell of parameters"):
        lesson.begin(FIRST, namespace | {"limit": 3})


def test_a_lesson_follows_a_model_only_if_one_was_chosen():
    name = "07_what_moves_heaps"
    assert lesson.Chapter(name, {"profile": "ci"}).chosen("model", "typed") == "typed"
    assert lesson.Chapter(name, {"model": "mine/"}).chosen("model", "typed") == "mine/"


def test_the_reading_options_and_their_defaults_are_the_librarys():
    parameters = inspect.signature(corpora.load).parameters
    assert vars(experiments.Reading()) == {key: parameters[key].default for key in corpora.READING}


def test_a_number_with_an_exponent_is_a_number():
    found = profiles.parse("{a: 1e-3, b: [2E4, -.5e+1], c: 1e, d: '1e3'}")
    assert found == {"a": 0.001, "b": [20_000, -5], "c": "1e", "d": "1e3"}


@pytest.mark.parametrize("script", paths.chapters(paths.sources()), ids=lambda path: path.stem)
def test_every_experiment_reads_its_corpus_with_the_reading_options(script, tmp_path):
    (tmp_path / "mine.dat").write_text("a;b\nSome words here.;More words there.\n")
    reading = {"corpus": tmp_path / "mine.dat", "format": "csv", "column": "nowhere"}
    with pytest.raises(InputError, match="nowhere"):
        experiments.run(script.stem, "ci", **reading)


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


def test_a_copy_takes_the_default_of_a_parameter_that_it_lacks(copy, monkeypatch):
    path = paths.profile(copy, FIRST)
    path.write_text(path.read_text().replace("  rule: words\n", ""))
    monkeypatch.chdir(copy)
    assert "rule" not in profiles.read(path)["quick"] and settle(profile="ci")["rule"] == "words"


def test_an_edited_profile_takes_effect_in_papermill_from_any_folder(copy, tmp_path):
    result = papermill(tmp_path, "copy/notebooks/02_entropy_derivation.ipynb", profile="ci")
    assert result.returncode == 0, result.stderr
    assert records.read(tmp_path / "out.ipynb").about["parameters"]["seed"] == 41


def test_papermill_leaves_the_tables_of_the_experiment_on_a_readers_own_file(
    root, tmp_path, speeches
):
    pd.DataFrame({"when": "long ago", "said": speeches}).to_csv(tmp_path / "mine.csv", sep=";")
    given = {"corpus": str(tmp_path / "mine.csv"), "column": "said"}
    result = papermill(tmp_path, root / f"notebooks/{FIRST}.ipynb", profile="ci", **given)
    assert result.returncode == 0, result.stderr
    left, direct = records.read(tmp_path / "out.ipynb"), experiments.run(FIRST, "ci", **given)
    assert "mine.csv" in left.label and left.tables.keys() == direct.tables.keys()
    assert left.numbers == pytest.approx(direct.numbers, rel=1e-6)


def test_a_kernel_takes_no_port(tmp_path):
    book = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell("print(get_ipython().kernel.parent.transport)")]
    )
    batch.execute(book, tmp_path / "out.ipynb", {}, kernel_name="python3", language="python")
    assert nbformat.read(tmp_path / "out.ipynb", 4).cells[-1].outputs[0].text == "ipc\n"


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
