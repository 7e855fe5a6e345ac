"""What the report says of its input before it gives a figure, and how it treats users' files."""

import os
import re

import numpy as np
import pandas as pd
import pytest

from tokenlaws import InputError, cautions, cli, copies, corpora, description, report, words
from tokenlaws.report import _outputs
from tokenlaws.support import flags, tables

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


@pytest.fixture(scope="module")
def docs(speeches):
    return [doc for doc in copies.drop(speeches) if len(doc.split()) > 30]


def kinds(docs, rule="words"):
    text = words.encode(docs, rule, min_words=1)
    return [caution.kind for caution in cautions.of_documents("a", docs, text)]


def test_each_caution_has_its_cause_and_plain_text_has_none(docs):
    russian = "Паром ушёл на рассвете, и чайка сидела на его мачте до самого полудня. " * 2
    french = "L'homme qu'on attendait n'est pas venu, et c'est d'abord un mystère."
    cases = {
        "few": docs[:9],
        "uneven": [" ".join(docs[50:]), *docs[:50]],
        "scripts": [*docs, *[russian] * 300],
        "markup": [doc.replace(",", " &amp;") for doc in docs],
        "numbered": [f"{place}\t{doc}" for place, doc in enumerate(docs)],
        "alike": [f"2024-01-{place} INFO user wrote: {doc}" for place, doc in enumerate(docs)],
        "elision": [*docs[:20], *[french] * 100],
    }
    assert {kind: kinds(given) for kind, given in cases.items()} == {kind: [kind] for kind in cases}
    assert kinds(docs) == kinds(cases["elision"], "elision") == []
    assert kinds([f"{doc} If a < b and β > 0, R&D." for doc in docs]) == []
    assert kinds([" ".join(docs) + russian * 300]) == ["few", "scripts"]  # not only its opening


def test_clustered_new_words_are_said_before_the_prediction(docs):
    listings = [" ".join(f"code{table}x{row}" for row in range(150)) for table in range(4)]
    with pytest.warns(UserWarning) as caught:
        summary = report.make({"mine": docs + listings}, merges=10).summary
    assert "bring many of the new words" in summary[0] and "bring many" in str(caught[0].message)


def test_a_text_too_small_to_fit_still_gets_advice_on_its_markup(docs):
    with pytest.raises(InputError, match="too small to fit.*holds HTML.*strip_html=True"):
        report.make({"a": [f"<p>{doc}</p>" for doc in docs[:3]]})


def test_the_advice_on_numbered_lines_works(tmp_path, docs):
    lines = [" ".join(doc.split()) for doc in docs[:40]]
    (tmp_path / "a.txt").write_text("".join(f"{n}\t{s}\n" for n, s in enumerate(lines)), "utf-8")
    assert "--format tsv, --no-header and --column 2" in flags.reword(cautions.FOLLOWS["numbered"])
    assert corpora.load(tmp_path / "a.txt", format="tsv", header=False, column=2) == lines


def test_copies_do_not_reverse_a_comparison(docs):
    rich, plain = docs[:120], [" ".join(word[:5] for word in doc.split()) for doc in docs[120:]]
    cuts = [doc.rsplit(maxsplit=cut)[0] for doc in rich for cut in range(1, 6)]
    with pytest.warns(UserWarning, match="In rich, 600 of 720 documents"):
        made = report.make({"rich": rich + cuts, "plain": plain}, merges=20)
    assert "600 of 720 documents" in made.summary[0]
    assert "rich has a larger vocabulary than plain" in made.summary[1]
    given, without = (
        made.tables[name].set_index("statistic").difference[description.TYPES]
        for name in ("differences", "differences_without_copies")
    )
    assert without < 0 < given and made.tables["copies"].copies.item() == 600
    assert list(made.tables["comparison_without_copies"]) == list(made.tables["comparison"])
    assert made.tables["prediction"].tokens[0] == 2 * words.count(rich).sum()


@pytest.mark.slow
def test_one_corpus_is_predicted_without_its_copies_or_not_at_all(docs):
    with pytest.warns(UserWarning, match="copies"):
        made = report.make({"a": docs[:100] * 3}, merges=20, samples=False)
        stuck = report.make({"a": docs[:5] * 20}, merges=20)
    counts = words.count(docs[:100])
    assert f"{counts.sum():,} words, {len(counts):,} of them distinct, in 100" in made.summary[1]
    ahead = description.forecast(
        description.read(corpora.Corpus(docs[:100], "a", "", []), "words"), 0
    )
    assert list(made.tables["prediction"].types) == list(ahead.types)
    assert "too little is left" in stuck.summary[0] and "prediction" not in stuck.tables
    assert "<blockquote" not in made.html and stuck.html.count("<blockquote") == 3
    assert "merges=20, samples=False)" in made.html


def test_a_cut_list_gets_no_curve_prediction_or_comparison(speeches):
    counts = words.count(speeches)
    with pytest.warns(UserWarning, match="the list stops at a count of"):
        made, both = report.make(counts.head(500)), report.make([counts.head(500), counts])
    assert not {"growth", "heaps", "prediction"} & set(made.tables) and "ranks" in made.tables
    assert "top of a longer one" in made.summary[0] and "entropy" not in " ".join(made.summary)
    assert "comparison" not in both.tables and "no two corpora" in both.summary[1]
    assert not re.search(r"\bnan\b|\bNone\b", made.html + both.html)


def test_a_failed_backtest_withdraws_the_prediction(docs):
    halves = [doc.split() for doc in docs]
    again = [" ".join(np.random.default_rng(0).permutation(doc)) for doc in halves]  # no copies
    with pytest.warns(UserWarning, match="should not be quoted"):
        made = report.make({"a": docs + again}, merges=20)
    assert "should not be quoted" in made.summary[0] and "Twice" not in " ".join(made.summary)


@pytest.mark.slow
def test_random_groups_are_said_not_to_differ(docs):
    made = report.make({f"g{i}": docs[i::3] for i in range(3)}, merges=20)
    assert len(made.summary) == 1 and "do not clearly differ" in made.summary[0]
    assert "higher" not in made.summary[0] and not made.tables["differences"].clear.any()


def test_an_export_deletes_only_what_the_last_one_wrote(tmp_path):
    _outputs.export(dict.fromkeys(["words.csv", "overlap.csv", "heaps.csv"], b"old"), tmp_path)
    for name in ("heaps.csv", "growth.csv", "mine.csv"):
        (tmp_path / name).write_text("mine")
    (note,) = _outputs.export({"words.csv": b"new"}, tmp_path)
    left = {path.name: path.read_text() for path in tmp_path.glob("*.csv")}
    assert left == {
        "words.csv": "new",
        **dict.fromkeys(["heaps.csv", "growth.csv", "mine.csv"], "mine"),
    }
    assert note.endswith("growth.csv, heaps.csv.")
    (tmp_path / "ranks.csv").mkdir()
    with pytest.raises(InputError, match="not a file"):
        _outputs.check([], None, tmp_path)


def test_no_cell_can_start_a_formula_under_either_separator(tmp_path):
    cells = {"=1": "'=1", "a;=1": "a;'=1", "＝1": "'＝1", 'a;"@b': "a;'\"@b", "a\n+1": "a\n'+1"}
    cells |= {"a=1; b": "a=1; b", "t-cell": "t-cell", " -x": "' -x"}
    tables.export(pd.DataFrame({"text": [*cells], "number": -1}), tmp_path / "a.csv")
    back = pd.read_csv(tmp_path / "a.csv")
    assert list(back.text) == [*cells.values()] and set(back.number) == {-1}


def test_a_link_is_written_through_and_a_mode_is_kept(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.touch(0o600)
    link.symlink_to(real)
    tables.export(pd.DataFrame({"a": [1]}), link)
    assert link.is_symlink() and pd.read_csv(real).a.item() == 1
    assert real.stat().st_mode & 0o777 == 0o600 and len(os.listdir(tmp_path)) == 2


def test_ctrl_c_is_one_line(monkeypatch, capsys):
    def interrupted(**_):
        raise KeyboardInterrupt

    monkeypatch.setattr(report, "make", interrupted)
    assert cli.main(["report", "sotu"]) == 130
    assert capsys.readouterr().err == "tokenlaws: interrupted\n"
