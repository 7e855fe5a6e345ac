"""Chapter 8 through papermill, on awkward names and text, beside the report."""

import re
import subprocess
import sys

import nbformat
import pandas as pd
import pytest
from pages import HOSTILE, invented

from tokenlaws import InputError, report, words
from tokenlaws_book import experiments, records


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::tokenlaws.doubts.Doubt")
def test_chapter_8_on_awkward_text(root, tmp_path, speeches):
    name = "_$a^$<b>.csv"
    texts = [f"{HOSTILE} " * 6 + doc for doc in speeches[:200]]
    pd.DataFrame({"Text": texts}).to_csv(tmp_path / name, sep=";")
    book = "".join(invented(0x4E00, 500, 0, ""))
    (tmp_path / "book.txt").write_text(book, encoding="utf-8")
    given = {"corpus": name, "merges": 300, "compare": "book.txt", "export": "tables", "seed": None}
    command = [
        sys.executable,
        "-m",
        "papermill",
        root / "notebooks/08_your_own_corpus.ipynb",
        "out.ipynb",
    ]
    command += [part for pair in given.items() for part in ("-p", *map(str, pair))]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    run = records.read(tmp_path / "out.ipynb")
    assert run.numbers["word_rule"] == "words"
    assert run.numbers["compared_words"] == len(words.split(book, "unicode"))
    # With no seed, the first documents are read and the intervals are those of seed 0.
    same = report.make(tmp_path / name, merges=300).tables["statistics"]
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "tables/statistics.csv")[:4], same)
    assert run.numbers["entropy"] == pytest.approx(same.value[2], rel=1e-6)
    cells = nbformat.read(tmp_path / "out.ipynb", 4).cells
    shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    markup = "".join(
        data.get(f"text/{kind}", "") for data in shown for kind in ("html", "markdown")
    )
    assert markup and not re.search(r"<script|<img/|<b>\.csv", markup)


def test_the_second_corpus_is_read_as_the_first_but_for_its_own_options():
    given = {"column": "body", "split": "test", "compare_options": {"unit": "file"}}
    settings = experiments.settings("08_your_own_corpus", **given)
    assert settings.second_reading == {"column": "body", "clean": True, "unit": "file"}
    with pytest.raises(InputError, match="Did you mean 'column'"):
        experiments.settings("08_your_own_corpus", compare_options={"colum": 2})
