"""Chapter 9's numbers, from the tables of a run and from chapter 7's record of GPT-Neo."""

import pandas as pd

from tokenlaws.heaps import trials
from tokenlaws_book import records
from tokenlaws_book.chapters.how_many_words.experiment import OURS
from tokenlaws_book.records import Record

SAMPLE, TARGET = 32_000, 1_024_000  # words of GPT-Neo's text


def errors(run: Record) -> pd.DataFrame:
    """Each method's mean absolute error from a sample of documents, in percent.

    There is a row for each ``half`` of the texts and ``factor``, and every text weighs the same.
    Our ``margin`` is a percentage of the prediction, and ``inside`` is how often it held the truth.
    """
    tests = run["backtests"].query("unit == 'documents'")
    tests = tests.assign(error=tests.error.abs(), margin=tests.predicted_margin / tests.predicted)
    keys = ["half", "factor", "text"]
    by_text = tests.pivot_table("error", keys, "method", sort=False)
    ours = tests[tests.method == OURS].groupby(keys)[["margin", "inside"]].mean()
    return 100 * by_text.join(ours).groupby(["half", "factor"]).mean()


def long_curves() -> pd.DataFrame:
    """Mean vocabularies at each doubling, for people and for two long runs of GPT-Neo 125M."""
    rows = records.load("07_what_moves_heaps")["estimates"].query("rule == 'delete_punctuation'")
    curves = rows[rows.text == "model"].pivot(index="tokens", columns="arm", values="types")
    curves = curves.rename(columns={"other abstracts": "human"})
    doublings = [2000 * 2**step for step in range(10)]
    return curves.loc[doublings, ["human", "temperature 0.8", "top-k 50"]]


def invented() -> pd.DataFrame:
    """Singletons that no word list knows, by size, for people and for the model."""
    kinds = records.load("07_what_moves_heaps")["kinds"].query("arm == 'temperature 0.8'")
    return kinds.pivot(index="tokens", columns="text", values="non_words")


def long_backtests() -> pd.DataFrame:
    """The vocabulary of each long run at ``TARGET`` words, predicted from ``SAMPLE`` words."""
    curves = long_curves()
    known = curves.loc[[SAMPLE // 4, SAMPLE // 2, SAMPLE]].to_numpy()
    table = curves.loc[[SAMPLE, TARGET]].set_axis(["sample", "found"]).T
    table["bending slope"] = trials.extended(known, TARGET / SAMPLE, steady=0)
    table[OURS] = trials.extended(known, TARGET / SAMPLE)
    return table
