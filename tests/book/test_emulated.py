"""The studies behind chapters 6 and 7."""

import numpy as np
import pandas as pd
import pytest
from test_heaps import source

from tokenlaws import InputError, heaps, words
from tokenlaws_book.chapters.what_moves_heaps import fair_tests, variations
from tokenlaws_book.shared import emulated


class Written(list):
    """Stands for an emulation."""

    cpu_seconds, settings = 1.0, {"revision": "abc", "precision": "float32"}

    def table(self, text=True):
        prompts = [" ".join(doc.split()[:2]) for doc in self]
        return pd.DataFrame({"text": self, "prompt": prompts, "new_tokens": 9})


def test_models_that_share_a_last_name_stay_apart():
    models = ["a/step-100", "b/step-100/", "EleutherAI/gpt-neo-125m", "runs/human"]
    names = emulated.names(models)
    assert list(names.values()) == models and "gpt-neo-125m" in names and "human" not in names
    for bad in ([], ["gpt2", "gpt2"]):
        with pytest.raises(InputError, match="each model once"):
            emulated.names(bad)


def test_texts_are_compared_at_the_largest_size_that_all_reach():
    rows = pd.DataFrame({"arm": list("aaabb"), "tokens": [1, 2, 4, 1, 2], "types": [1, 2, 9, 1, 3]})
    assert list(emulated.at_equal_size(rows).types.items()) == [("b", 3), ("a", 2)]
    with pytest.raises(InputError, match="too small"):
        emulated.at_equal_size(rows.iloc[[2, 3]])


def test_the_gap_between_two_draws_of_one_source_is_within_its_margin():
    gaps = pd.DataFrame(emulated.gap(source(n), source(n + 50, 150), n) for n in range(25))
    assert (gaps.gap.abs() < gaps.gap_margin).mean() >= 0.88
    assert ((gaps.ratio - 1).abs() < gaps.ratio_margin).mean() >= 0.88
    assert emulated.gap(source(0), source(1), 0, 4000)["tokens"] == 4000
    poor = source(1)
    found = emulated.gap(words.Encoded(poor.ids % 500, poor.lengths, poor.vocabulary), poor, 0)
    assert found["ratio"] + found["ratio_margin"] < 1 and found["gap"] + found["gap_margin"] < 0


@pytest.mark.parametrize(
    ("arms", "only", "message"),
    [
        ({"a": {"temprature": 1}}, [], "Did you mean 'temperature'"),
        ({"a": {"closed_list": 500, "top_k": 5}}, [], "setting of the arm 'a': 'top_k'"),
        ({"a": 0.8}, [], "must map"),
        ({"human": {}}, [], "cannot be called"),
        ({"a": {}}, ["b"], "Unknown arm"),
    ],
)
def test_a_mistaken_arm_is_refused(arms, only, message):
    with pytest.raises(InputError, match=message):
        variations.check(arms, only)


def test_only_a_change_of_decoding_is_grouped_as_one():
    arms = [{"top_k": 5, "limit": 9}, {"model": "gpt2"}, {"human": "imdb"}, {"group": "size"}]
    assert list(map(variations.group, arms)) == ["decoding", "other", "other subject", "size"]


def test_each_model_is_scored_once_at_its_first_arms_precision():
    arms = {"list": {"closed_list": 500}, "a": {"top_k": 5}, "b": {"precision": "int16"}}
    arms |= {"c": {"model": "big", "precision": "int16"}, "d": {"model": "big"}}
    assert variations.each_model(arms, "small") == {
        "a": {"model": "small", "precision": "auto"},
        "c": {"model": "big", "precision": "int16"},
    }


def test_a_smaller_arm_is_the_start_of_a_larger_one():
    docs = variations.originals("sotu", {"small": 20, "large": 60}, 0)
    assert docs["large"][: len(docs["small"])] == docs["small"] and len(docs["large"]) > 40


def test_examine_leaves_the_prompt_out():
    docs = ["p q a b c d e f", "r s g h i j k l"]
    written = Written(["p q a b c z z z", "r s x x x x x x"])
    found = variations.examine(docs, written, words.count(docs), 0)
    assert (found["copied"], found["longest"], found["copied_by_chance"]) == (1.5, 3, 0)
    assert found["repetition"] == pytest.approx((0 + 2 / 3) / 2)


def test_each_kind_of_singleton():
    own = {"cell", "t", "renal"}
    kinds = {"[@B12]": "markup", 'type="fig"}': "markup", "T-cell,": "own_subject"}
    kinds |= {"12.5%": "own_subject", "Popcorn!": "other_subjects", "renal-chondokes": "non_words"}
    assert {word: fair_tests.kind(word, own) for word in kinds} == kinds


def test_inventing_words_passes_the_test_that_a_closed_list_fails(speeches):
    docs, own = speeches[:200], set(words.count(speeches[200:], "letters").index)
    letters = np.random.default_rng(0).choice(list("bdfgkqxz"), (len(docs), 6, 9))
    coined = [" ".join([doc, *map("".join, new)]) for doc, new in zip(docs, letters, strict=True)]
    texts = {"coined": coined, "closed": fair_tests.closed_list(docs, 10_000, 0)}
    kinds = pd.concat(
        fair_tests.singletons(side, own).assign(arm=name, text=label)
        for name, text in texts.items()
        for label, side in (("model", text), ("human", docs))
    )
    found = fair_tests.excess({"kinds": kinds}, list(texts))
    assert found.invents.to_dict() == {"closed": False, "coined": True}
    row, text = kinds.iloc[2], words.encode(coined, min_words=1)
    assert row[fair_tests.KINDS].sum() == np.sum(np.bincount(text.ids[: row.tokens]) == 1)


def test_a_human_control_is_as_long_as_the_originals(speeches):
    control = fair_tests.as_long_as(speeches[:100], speeches[100:], 0)
    lengths = [words.count(docs, variations.RULE).sum() for docs in (control, speeches[:100])]
    assert 0.9 * lengths[1] < lengths[0] <= lengths[1] and set(control) <= set(speeches[100:])


@pytest.mark.parametrize("size", [20_000, 35_000, 50_000, 100_000, 200_000, 500_000])
def test_no_closed_list_follows_the_law(size):
    tokens = np.arange(1, 1001) * 128
    curve = pd.DataFrame({"tokens": tokens, "types": -size * np.expm1(-tokens / size)})
    doublings = pd.DataFrame({"tokens": 1000 << np.arange(8)})
    doublings["types"] = -size * np.expm1(-doublings.tokens / size)
    assert heaps.fit(curve).r < fair_tests.LEAST_R or not fair_tests.slopes(doublings).steady
    law = fair_tests.slopes(doublings.assign(types=9 * doublings.tokens**0.6))
    assert law.steady and law.slope == pytest.approx(0.6)


def test_taylors_exponent_sees_bursts_that_the_vocabulary_does_not(speeches):
    found = fair_tests.taylor(words.encode(speeches), 0).iloc[-1]
    assert found.shuffled == pytest.approx(0.5, abs=0.005)
    assert found.exponent - found.exponent_margin > 0.51
    # Windows that differ only in how many times they repeat one pattern have sd ∝ mean.
    pattern = np.repeat([0, 1, 2], [1, 4, 15])
    windows = np.array([np.r_[np.tile(pattern, n), np.tile(pattern + 3, 4 - n)] for n in range(5)])
    assert fair_tests.taylor_exponent(windows) == pytest.approx(1)
