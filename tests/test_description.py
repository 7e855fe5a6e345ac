"""The description of one corpus, and comparisons of several."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import distance

from tokenlaws import InputError, comparison, copies, corpora, description


def corpus(name, docs):
    return corpora.Corpus(docs, name, name, ["one document per line"])


def drawn(name, exponent, seed, documents=200, length=30):
    """Independent words, from a Zipf law over 3,000."""
    weights = np.arange(1, 3001) ** -exponent
    ids = np.random.default_rng(seed).choice(3000, (documents, length), p=weights / weights.sum())
    return description.read(corpus(name, [" ".join(f"w{i}" for i in doc) for doc in ids]), "auto")


def listed(text):
    return description.Text(text.name, description.LISTED, text.counts)


@pytest.mark.parametrize("kind", [lambda text: text, listed], ids=["documents", "counts"])
def test_differences_are_clear_only_where_the_sources_differ(kind):
    texts = [drawn(f"same {seed}", 1.0, seed, 200 + 20 * seed) for seed in range(8)]
    table = comparison.equal_words([*map(kind, [*texts, drawn("steep", 1.2, 9)])], 0)
    found = comparison.differences(table)
    assert set(table.tokens) == {6000} and len(found) == 36 * 6
    assert not found[found.corpus != "steep"].clear.any()
    # In so little text the words seen once hold the fitted slope down, whatever the true one.
    steep = found[(found.corpus == "steep") & (found.statistic != description.MIDDLE_RANKS)]
    assert (steep.difference.abs() > steep.difference_margin).all()
    assert steep[steep.statistic.isin([description.TYPES, description.ENTROPY])].clear.all()
    assert not description.reaches_middle(texts[0])
    assert description.reaches_middle(drawn("long", 1.0, 0, 3000))


def test_equal_lengths_remove_a_gap_that_length_alone_made():
    def topical(name, documents, length):
        draws = np.random.default_rng(length)
        topics = draws.integers(10**6, size=documents)
        docs = [" ".join(f"t{t}x{draws.integers(5)}" for _ in range(length)) for t in topics]
        return description.read(corpus(name, docs), "words")

    texts = [topical("long", 200, 60), topical("short", 400, 10)]
    assert comparison.lengths_differ(texts) and not comparison.lengths_differ(texts[:1] * 2)
    for compare, clear in ((comparison.equal_words, True), (comparison.equal_lengths, False)):
        found = comparison.differences(compare(texts, 0)).set_index("statistic")
        assert found.clear[description.TYPES] == clear


def test_equal_lengths_do_not_keep_only_the_openings():
    long = drawn("long", 1.0, 0, 300, 100)
    greeted = [f"{'dear sir ' * 5}{doc}" for doc in long.docs]
    texts = [description.read(corpus("long", greeted), "words"), drawn("short", 1.0, 1, 300, 10)]
    types = comparison.equal_lengths(texts, 0).query("statistic == 'distinct words'").value
    assert 0.85 < types.iloc[0] / types.iloc[1] < 1


def test_distinctive_words_add_up_to_the_jensen_shannon_divergence():
    base = drawn("a", 1.0, 0)
    texts = [
        description.read(corpus(name, [f"{doc} {word}" for doc in base.docs] * 5), "words")
        for name, word in (("a", "ale"), ("b", "beer beer"))
    ]
    found = comparison.distinctive(texts, top=10**6)
    assert found.groupby("corpus").word.first().to_dict() == {"a": "ale", "b": "beer"}
    p, q = texts[0].counts.align(texts[1].counts, fill_value=0)
    assert found.score.sum() == pytest.approx(distance.jensenshannon(p, q) ** 2)
    assert comparison.overlap(texts).shared.item() == pytest.approx(30 / 32)


def test_each_corpus_gets_its_own_rule_and_rules_are_not_compared():
    points = np.random.default_rng(0).zipf(1.3, (200, 20)) % 900 + 0x4E00
    chinese = description.read(corpus("zh", ["".join(map(chr, doc)) for doc in points]), "auto")
    assert chinese.rule == "unicode"
    assert comparison.differences(comparison.equal_words([drawn("a", 1.0, 0), chinese], 0)).empty


def test_the_forecast_holds_the_vocabulary_of_a_larger_draw():
    found = description.forecast(drawn("a", 1.0, 0), 0).set_index("factor")
    truth = len(drawn("b", 1.0, 1, 400).counts)
    assert abs(found.types[2] - truth) < found.types_margin[2] < 0.1 * truth
    assert abs(found.backtest_error[2]) < 0.1 and np.isnan(found.backtest_error[10])


def test_each_doubt_is_raised_by_its_own_cause(speeches):
    docs = list(copies.drop(speeches))
    cases = {
        "copies": docs + docs[:50],
        "passages": [" ".join(docs)],
        "uneven": [" ".join(docs[120:]), *docs[:120]],
        "alike": [f"{number}\t{doc}" for number, doc in enumerate(docs)],
        "scripts": [f"{doc} {'слово ' * (len(doc) // 20)}" for doc in docs],
        "elision": [doc.replace(" the ", " l'autre ") for doc in docs],
    }
    plain = description.read(corpus("a", docs))
    assert description.doubts(plain) == {}
    for kind, changed in cases.items():
        assert kind in description.doubts(description.read(corpus("a", changed)))
    top = description.Text("top", description.LISTED, plain.counts.head(300))
    assert list(description.doubts(top)) == ["cut"]
    with pytest.raises(InputError, match="too small to fit"):
        description.read(corpus("a", speeches[:2]))


def test_copies_are_measured_as_given_and_found_among_the_real_positions(speeches):
    docs = ["...", *copies.drop(speeches)[:100]]
    text = description.read(corpus("a", docs + docs[:21]))
    assert text.size > text.without_copies.size and text.without_copies.docs == [*docs, "..."]
    assert list(text.copies.document) == list(range(102, 122))


def test_the_margins_of_a_list_of_counts_cover():
    lists = [listed(drawn("a", 1.0, seed, 100)).counts for seed in range(40)]
    tables = pd.concat(description.at_size(counts, 2000, 0) for counts in lists)
    for _, rows in tables.groupby("statistic"):
        assert ((rows.value - rows.value.mean()).abs() <= rows.value_margin).mean() >= 0.85
        assert rows.value_margin.median() < 4 * rows.value.std()
