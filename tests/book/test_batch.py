"""Running chapters with papermill: where their settings come from, and the sweep example."""

import ast
import re
import shutil
import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest

from tokenlaws import InputError
from tokenlaws_book import batch, experiments, lesson, paths, profiles, records

FIRST = "01_zipf_primer"


def settle(**namespace):
    return vars(experiments.settings(FIRST, **lesson.begin(FIRST, namespace).given))


def papermill(folder, path, **parameters):
    command = [sys.executable, "-m", "papermill", path, "out.ipynb"]
    command += [str(part) for pair in parameters.items() for part in ("-p", *pair)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_a_value_left_at_its_default_follows_the_profile_and_a_changed_one_does_not():
    cell = profiles.installed(FIRST)["quick"] | {"profile": "colab", "column": None}
    assert settle(**cell)["corpus"] == "imdb"
    found = settle(**cell | {"corpus": "mine.txt", "seed": 7})
    assert (found["corpus"], found["seed"]) == ("mine.txt", 7)


def test_a_passed_value_beats_the_profile_even_if_it_is_the_default():
    passed = ['# Parameters\ncorpus = "sotu"']
    assert settle(profile="colab", corpus="sotu", In=passed)["corpus"] == "sotu"


def test_the_lesson_gets_the_profiles_corpus_and_every_reading_option_but_not_its_sizes(tmp_path):
    (tmp_path / "mine.yaml").write_text("{corpus: mine.csv, column: body, limit: 7}")
    namespace = profiles.installed(FIRST)["quick"] | {"profile": tmp_path / "mine.yaml"}
    namespace |= {"column": None, "reading": '{"encoding": "cp1252"}', "sheet": "two"}
    chapter = lesson.begin(FIRST, namespace)
    assert namespace["reading"] == {"column": "body", "encoding": "cp1252", "sheet": "two"}
    assert (namespace["corpus"], namespace["limit"] == 7) == ("mine.csv", False)
    assert experiments.settings(FIRST, **chapter.given).limit == 7


def test_one_parameter_skips_the_experiment(monkeypatch):
    monkeypatch.delattr(experiments, "run")
    assert lesson.begin(FIRST, {"run_experiment": False}).run() is None
    with pytest.raises(InputError, match="True or False"):
        lesson.begin(FIRST, {"run_experiment": "no"})


def test_a_lesson_follows_a_model_only_if_one_was_chosen():
    name = "07_what_moves_heaps"
    assert lesson.Chapter(name, {"profile": "ci"}).chosen("model", "typed") == "typed"
    assert lesson.Chapter(name, {"model": "mine/"}).chosen("model", "typed") == "mine/"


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
    path.write_text(path.read_text().replace("  seed: 41\n", ""))
    monkeypatch.chdir(copy)
    assert "seed" not in profiles.read(path)["quick"] and settle(profile="ci")["seed"] == 0


def test_a_copy_is_told_of_a_parameter_that_the_chapter_does_not_take(copy, monkeypatch):
    path = paths.profile(copy, FIRST)
    path.write_text(path.read_text().replace("quick:\n", "quick:\n  repeats: 3\n"))
    monkeypatch.chdir(copy)
    with pytest.warns(UserWarning, match="does not take repeats"):
        assert settle(profile="ci")["seed"] == 41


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
    assert left.numbers.pop("middle_ranks") == direct.numbers.pop("middle_ranks")
    assert left.numbers == pytest.approx(direct.numbers, rel=1e-6)
    row = records.collect(tmp_path / "out.ipynb").iloc[0]
    assert (row["corpus"], row["column"], row["profile"]) == (given["corpus"], "said", "ci")


@pytest.mark.parametrize("script", paths.chapters(paths.sources()), ids=lambda path: path.stem)
def test_a_lesson_reads_no_corpus_but_the_one_that_it_is_given(script):
    code = ast.parse(script.read_text(encoding="utf-8"))
    calls = [node for node in ast.walk(code) if isinstance(node, ast.Call)]
    loads = [ast.unparse(call) for call in calls if ast.unparse(call.func).startswith("corpora.")]
    assert loads and [c for c in loads if not re.search(r"\(corpus\b.*\*\*reading", c)] == []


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
