"""Byte-level merges, split digits and special tokens, against tokenizers and tiktoken."""

import json
import re
from collections import Counter

import numpy as np
import pytest
import tiktoken
import tokenizers
from hypothesis import example, given, settings
from hypothesis import strategies as st
from tokenizers import pre_tokenizers

from tokenlaws import InputError, bpe
from tokenlaws.bpe import _bytes, _encode, _rules
from tokenlaws.bpe._form import Form, form_of

pytestmark = pytest.mark.filterwarnings("ignore:The pairs ran out")
GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
PARTS = [
    *"  ''stmdreLl12.\n\n\r\t\0é\u0301\u00a0ſ²漢😀",
    "'ll",
    "'ve",
    "'RE",
    "<s>",
    "<s>>",
    "<0x41>",
]
text = st.lists(st.sampled_from(PARTS), max_size=30).map("".join)
corpus = st.lists(text, max_size=5).map(lambda docs: [*docs, "a"])
forms = st.builds(Form, st.sampled_from(["word", "none"]), st.booleans(), st.booleans())


def train(docs, merges, form, **more):
    return bpe.train(docs, merges, **form._asdict(), **more)


def blank(form):
    return form.tokenizer(tokenizers.models.BPE())


def pieces(docs, form):
    """The compiled pieces, and those of the pipeline."""
    cells = np.where((cells := form.symbols(docs)) < _rules.STOP, cells, np.uint32(0x10FFFF))
    ours = filter(None, cells.tobytes().decode("utf-32-le").split("\U0010ffff"))
    split = blank(form).pre_tokenizer
    theirs = [p for doc in docs for p, _ in split.pre_tokenize_str(doc)] if split else docs
    return list(ours), list(filter(None, theirs))


def library(docs, tokenizer, size, byte_level):
    alphabet = pre_tokenizers.ByteLevel.alphabet() if byte_level else []
    options = {"vocab_size": size, "initial_alphabet": alphabet, "show_progress": False}
    tokenizer.train_from_iterator(docs, tokenizers.trainers.BpeTrainer(**options))
    return json.loads(tokenizer.to_str())["model"]


@settings(max_examples=300)
@given(corpus, forms)
def test_the_compiled_pieces_are_those_of_the_pipeline(docs, form):
    ours, theirs = pieces(docs, form)
    assert ours == theirs


@pytest.mark.parametrize("split_digits", [False, True])
def test_each_character_is_classed_as_the_patterns_class_it(split_digits):
    points = [*range(0x2200), *range(0x2200, 0xD800, 97), *range(0xE000, 0x10FFFF, 997)]
    docs = [f"a'{c}a'l{c}a {c}1{c}." for c in map(chr, points)]
    ours, theirs = pieces(docs, Form("word", True, split_digits))
    assert ours == theirs


@given(corpus, st.integers(0, 60), forms)
def test_merges_equal_those_of_tokenizers(docs, merges, form):
    size = merges + (256 if form.byte_level else len(set("".join(docs))))
    expected = library(docs, blank(form), size, form.byte_level)["merges"]
    assert train(docs, merges, form).merges == list(map(tuple, expected))


def test_byte_level_is_the_standard_tokeniser_to_the_last_id(speeches):
    docs, standard = [*speeches, *PARTS * 9], tokenizers.ByteLevelBPETokenizer()
    standard.train_from_iterator(docs, 3000, min_frequency=0, show_progress=False)
    standard.add_special_tokens(["<|endoftext|>"])
    ours = bpe.train(docs, 3000, "word", byte_level=True).to_tokenizer(size=3001)
    found, expected = json.loads(ours.to_str()), json.loads(standard.to_str())
    assert ours.get_vocab() == standard.get_vocab()
    assert found["model"] | {"vocab": None} == expected["model"] | {"vocab": None}
    assert found["pre_tokenizer"] == expected["pre_tokenizer"]
    assert found["added_tokens"] == expected["added_tokens"]


@pytest.mark.parametrize("pattern", [GPT2, _bytes.QWEN])
def test_tiktoken_gives_the_same_ids(speeches, pattern):
    docs = [*speeches[:300], *(a + b + a for a in PARTS for b in PARTS)]
    run = train(docs, 3000, Form("word", True, pattern != GPT2))
    tokenizer = run.to_tokenizer(size=3000)
    printed = [byte for byte in range(256) if chr(byte).isprintable() and byte != 32]
    rest = [byte for byte in range(256) if byte not in printed]
    byte_of = {chr(byte): byte for byte in printed} | {chr(256 + i): b for i, b in enumerate(rest)}
    tokens = [*sorted(byte_of), *map("".join, run.merges[: 3000 - 257])]
    ranks = {bytes(map(byte_of.get, token)): i for i, token in enumerate(tokens)}
    peer = tiktoken.Encoding(
        "ours", pat_str=pattern, mergeable_ranks=ranks, special_tokens={"<|endoftext|>": 2999}
    )

    @given(text)
    @example("<|endoftext|>".join(speeches[300:]))
    def check(doc):
        assert peer.encode(doc, allowed_special="all") == tokenizer.encode(doc).ids

    check()


@given(corpus, text, forms, st.sampled_from([None, ["<s>", "<s>>", "漢"]]), st.floats(0, 1))
def test_every_form_is_lossless_and_knows_its_counts(docs, other, form, special, share):
    docs = [doc.replace("<0x41>", "") for doc in docs]
    run = train(docs, 40, form, special=special)
    size = run.sizes[round(share * (len(run.sizes) - 1))]
    tokenizer = tokenizers.Tokenizer.from_str(run.to_tokenizer(size=size).to_str())
    assert sorted(tokenizer.get_vocab().values()) == list(range(size))
    for doc in (*docs, other):
        assert tokenizer.decode(tokenizer.encode(doc).ids, skip_special_tokens=False) == doc
    tokens = [token for doc in tokenizer.encode_batch(docs) for token in doc.tokens]
    assert run.counts(size=size).to_dict() == Counter(t for t in tokens if t not in (special or ()))
    plain = [re.sub("<s>|漢", "x", doc) for doc in (*docs, other)]
    [(ids, _)] = _encode._by_pieces(tokenizer, form_of(tokenizer), plain)
    assert ids.tolist() == [i for doc in tokenizer.encode_batch(plain) for i in doc.ids]


@pytest.mark.parametrize("split_digits", [False, True])
def test_gigatoken_gives_the_tokenisers_own_ids(speeches, split_digits):
    docs = [*speeches[:100], *(a + b + a for a in PARTS for b in PARTS)]
    run = train(docs, 900, Form("word", True, split_digits), special=["<s>", "<s>>"])
    tokenizer = run.to_tokenizer(size=1000)

    @given(st.lists(text, min_size=1, max_size=9))
    @example(list(speeches))
    def check(docs):
        ids, lengths = _encode._by_gigatoken(tokenizer, docs)
        expected = [doc.ids for doc in tokenizer.encode_batch(docs)]
        assert ids.tolist() == [i for doc in expected for i in doc]
        assert lengths.tolist() == list(map(len, expected))

    check()


def test_what_gigatoken_cannot_take_goes_another_way(speeches):
    run = bpe.train(speeches[:50], 300, "word", byte_level=True)
    changed = run.to_tokenizer(size=500)
    changed.add_tokens([tokenizers.AddedToken("nation", single_word=True)])
    for tokenizer in (run.to_tokenizer(), changed):
        expected = [i for doc in tokenizer.encode_batch(speeches) for i in doc.ids]
        assert bpe.encode(tokenizer, speeches)[0].tolist() == expected
    with pytest.raises(InputError, match="surrogate"):
        bpe.encode(run.to_tokenizer(size=500), [*speeches, "\ud800"])


@pytest.mark.parametrize("byte_level", [False, True])
@pytest.mark.parametrize("boundary", ["word", "none"])
def test_split_digits_stand_alone(boundary, byte_level):
    for split_digits in (False, True):
        run = train(["in 1984"], 9, Form(boundary, byte_level, split_digits))
        tokens = run.to_tokenizer().encode("in 1984").tokens
        assert (tokens[-4:] == list("1984")) == split_digits


def test_no_entry_is_spent_on_the_inside_of_a_special_token(speeches):
    run = bpe.train(["<|user|>hi<|end|>"] * 9, 50, "word", special=["<|user|>", "<|end|>"])
    assert run.merges == [("h", "i")]
    ids, _ = bpe.encode(run.to_tokenizer(size=259), [*speeches, "<|user|>hi<|end|>"])
    assert ids[-3:].tolist() == [257, 128, 258]
    with pytest.raises(InputError, match="needs a size"):
        run.to_tokenizer(1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"special": "<s>"}, "must be a list"),
        ({"special": {"eos": "<s>"}}, "must be a list"),
        ({"special": []}, "at least one"),
        ({"special": [None]}, "must be some text"),
        ({"special": ["<\udcff>"]}, "must be some text"),
        ({"special": ["a"]}, "read as bytes"),
        ({"special": ["<0xE9>"]}, "read as bytes"),
        ({"special": ["Ġthe"], "byte_level": True}, "read as bytes"),
        ({"boundary": "classic", "byte_level": True}, "classic rule takes no"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        bpe.train(["abab"], 1, **options)
