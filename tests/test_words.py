import tracemalloc
import unicodedata
from collections import Counter
from itertools import chain

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tokenlaws import InputError, words
from tokenlaws.words import _engine

# Whatever depends on its neighbours: final sigma, marks, joiners, apostrophes, inner punctuation,
# dictionary scripts, and spaces that only some libraries take for spaces.
AWKWARD = [
    *"aAbJΣσİIi'’.:^,;!/|。、，-_=1２ \t\n\r\x0b\x00\x1c\x85\xa0\u2028\u202f\u3000",
    *'\u0301\u030c\u0307\u0338\u00ad\u200d\ufe0f\uff9e™´ﬁ\U0001f600\U00011f04ד"״',
    *[
        "‘",
        "ʼ",
        "l'",
        "ΟΔΟΣ",
        "天气",
        "很好",
        "今日は",
        "カタ",
        "ฝนตก",
        "หนัก",
        "\u0e49",
        "\u1100",
        "\u1161",
    ],
]
DOCUMENTS = st.lists(
    st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8"), max_size=25).map("".join),
    max_size=6,
)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("words", "don't re read 1984 zoë"),
        ("letters", "don t re read zoë"),
        ("whitespace", "don’t re-read 1984, zoë!"),
        ("delete_punctuation", "dont reread 1984 zoë"),
        ("space_punctuation", "don t re read 1984 zoë"),
        ("ascii", "dont reread 1984 zoe"),
        ("unicode", "don't re read 1984 zoë"),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_rules(rule, expected, form):
    text = unicodedata.normalize(form, "Don’t re-read 1984, Zoë!")
    assert words.split(text, rule) == expected.split()


@pytest.mark.parametrize("rule", sorted(set(words.RULES) - {"ascii"}))
def test_combining_marks_stay_inside_words(rule):
    assert words.split("हिन्दी भाषा", rule) == ["हिन्दी", "भाषा"]


def test_text_without_spaces():
    text = "此開卷第一回也，GPT 作者"
    assert words.split(text, "characters") == [*"此開卷第一回也", "gpt", *"作者"]
    with pytest.warns(UserWarning, match="without spaces"):
        words.count([text], "words")


def test_counts_are_ordered_and_agree_with_the_encoding(speeches):
    counts = words.count(speeches)
    assert counts.is_monotonic_decreasing and counts.index[0] == "the"
    assert words.encode(speeches, "words", 1).counts().to_dict() == counts.to_dict()


def test_a_sample_has_exactly_the_size_asked(speeches):
    text = words.encode(speeches)
    for size in (1, 777, len(text.ids)):
        part = text.sample(size)
        assert len(part.ids) == part.lengths.sum() == size
    assert part.counts().to_dict() == text.counts().to_dict()


def test_bad_input():
    for docs, rule in (("one string", "words"), (["..."], "words"), (["a"], "word")):
        with pytest.raises(InputError):
            words.count(docs, rule)


@pytest.mark.parametrize("rule", ["words", "letters", "delete_punctuation", "space_punctuation"])
def test_invisible_characters_neither_make_words_nor_split_them(rule):
    assert words.split("co\u00adoperate \u2764\ufe0f \u270c\ufe0fyou", rule) == ["cooperate", "you"]


@pytest.mark.parametrize("docs", [pd.DataFrame({"text": ["a"]}), ["a", None], [["a", "b"]]])
def test_only_strings_are_documents(docs):
    with pytest.raises(InputError, match="document"):
        words.count(docs)


@pytest.mark.filterwarnings("ignore:This text is written without spaces")
@pytest.mark.slow
@given(DOCUMENTS, st.integers(1, 3), st.sampled_from([(1, 1), (240, 4), (2**23, 2**19)]))
def test_the_engine_agrees_with_splitting_each_document(docs, least, sizes):
    for rule in words.RULES:
        agree(rule, [*docs, "and three more"], least, sizes)


@pytest.mark.filterwarnings("ignore:This text is written without spaces")
@pytest.mark.parametrize("rule", words.RULES)
def test_the_engine_on_every_awkward_pair_and_on_words_of_many_lengths(rule):
    pairs = [f"{a}{b}{a}{c}" for a in "aΣ" for b in AWKWARD for c in AWKWARD]
    sized = [letter * n + end for letter in "aé\x00" for n in range(12) for end in ("", "b")]
    agree(rule, [*pairs, " ".join(sized), *sized], 1, (2**16, 2**13))


def agree(rule, docs, least, sizes):
    found = [words.split(doc, rule) for doc in docs]
    kept = [doc for doc in found if len(doc) >= least]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_engine, "BATCH", sizes[0])
        patch.setattr(_engine, "CHUNK", sizes[1])
        counts, text = words.count(iter(docs), rule), words.encode(iter(docs), rule, least)
    assert list(counts.items()) == sorted(Counter(chain(*found)).items(), key=lambda p: (-p[1], p))
    assert text.vocabulary == list(dict.fromkeys(chain(*kept)))
    assert [text.vocabulary[i] for i in text.ids] == list(chain(*kept))
    assert list(text.lengths) == list(map(len, kept)) and text.dropped == len(docs) - len(kept)


@pytest.mark.parametrize("rule", ["words", "unicode"])
def test_half_a_surrogate_pair_is_no_word(rule):
    assert words.encode(["one\ud83dtwo"], rule, 1).vocabulary == ["one", "two"]


@pytest.mark.parametrize(("repeated", "rule"), [("ab cd ", "whitespace"), ("ab,cd,", "words")])
def test_one_long_line_needs_little_more_than_its_ids(monkeypatch, repeated, rule):
    monkeypatch.setattr(_engine, "BATCH", 2**16)
    monkeypatch.setattr(_engine, "CHUNK", 2**13)
    line = repeated * 200_000
    words.encode([line[:60]], rule)
    tracemalloc.start()
    text = words.encode([line], rule)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert list(text.lengths) == [400_000] and peak < 2 * text.ids.nbytes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("我们喜欢音乐。", "我们 喜欢 音乐"),
        ("東京で電車に乗る", "東京 で 電車 に 乗る"),
        ("ฉันชอบกาแฟ", "ฉัน ชอบ กาแฟ"),
        ('צה"ל, ג׳ירפה ותנ״ך', 'צה"ל ג׳ירפה ותנ״ך'),
    ],
)
def test_unicode_finds_words_where_the_usual_rule_fails(text, expected):
    assert words.rule_for([text]) == "unicode"
    assert words.split(text, "unicode") == expected.split() != words.split(text, "words")


def test_spaced_scripts_keep_the_usual_rule():
    assert words.rule_for(["Plain words", "Простые слова", "كلمات", "单"]) == "words"


@pytest.mark.parametrize("rule", words.RULES)
def test_a_capital_dotted_i_is_an_i(rule):
    assert words.split("İzmir I\u0307ZMİR izmir", rule) == ["izmir"] * 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("L’homme qu'il n'y a jusqu'à l'été", "l' homme qu' il n' y a jusqu' à l' été"),
        ("dell'arte un'altra c'è l'11", "dell' arte un' altra c' è l' 11"),
        ("d'aujourd'hui quelqu'un presqu'île", "d' aujourd'hui quelqu'un presqu'île"),
        ("don't all's d'you o'clock y'all ma'am", "don't all's d'you o'clock y'all ma'am"),
    ],
)
def test_elision(text, expected):
    assert words.split(text, "elision") == expected.split()


@pytest.mark.parametrize("rule", sorted(set(words.RULES) - {"whitespace"}))
def test_typesetting_makes_no_new_words(rule):
    typeset = "can’t can‘t canʼt ﬂuﬀy baﬄe пʼять"
    assert words.split(typeset, rule) == words.split("can't " * 3 + "fluffy baffle п'ять", rule)


def test_quotation_marks_and_glottal_stops_are_not_apostrophes():
    assert words.split("a ‘word’ haʼ 说‘好") == ["a", "word", "haʼ", "说", "好"]


def test_a_result_names_its_rule(speeches):
    text = words.encode(speeches, "delete_punctuation")
    assert text.rule == text.sample(9).counts().attrs["rule"] == "delete_punctuation"
    assert words.count(speeches, "letters").attrs["rule"] == "letters"
