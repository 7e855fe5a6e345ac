import json
import tracemalloc
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import tokenizers
from hypothesis import example, given
from hypothesis import strategies as st

from tokenlaws import InputError, bpe, corpora, entropy, zipf
from tokenlaws.bpe import _encode, _pieces, _rules
from tokenlaws.bpe._form import Form, form_of

pytestmark = pytest.mark.filterwarnings("ignore:The pairs ran out")
alphabets = st.sampled_from(["a", "ab", "ab ", "abc .1\n", "漢字 😀\0é\u0301\u00a0\x1c"])
texts = alphabets.flatmap(lambda a: st.lists(st.text(a, max_size=60), min_size=1, max_size=6))
texts = texts.filter(lambda docs: "".join(docs).strip())
boundaries = st.sampled_from(list(bpe.BOUNDARIES))


def naive(docs, merges, per_iteration=1):
    """The rule, written out: the merges and the final tokens."""
    ids = {token: i for i, token in enumerate(sorted(set("".join(docs))))}
    docs, made = [list(doc) for doc in docs], []
    while len(made) < merges and (pairs := Counter(p for doc in docs for p in pairwise(doc))):
        order = sorted(pairs, key=lambda pair: (-pairs[pair], ids[pair[0]], ids[pair[1]]))
        for pair in order[: min(per_iteration, merges - len(made))]:
            if any(pair in pairwise(doc) for doc in docs):
                docs = [replace(doc, pair) for doc in docs]
                ids["".join(pair)] = len(ids)
                made.append(pair)
    return made, docs


def replace(tokens, pair):
    out = []
    for token in tokens:
        out.append(out.pop() + token if out and (out[-1], token) == pair else token)
    return out


def ended(docs):
    """The classic rule's words."""
    return [word + " " for doc in docs for word in doc.split()]


def kept(docs, boundary):
    """What is left of each document under a rule."""
    return ["".join(ended([doc])) for doc in docs] if boundary == "classic" else list(docs)


def library(docs, merges, boundary):
    docs = ended(docs) if boundary == "classic" else docs
    tokenizer = Form("word" if boundary == "word" else "none").tokenizer(tokenizers.models.BPE())
    size = len(set("".join(docs))) + merges
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=size, show_progress=False)
    tokenizer.train_from_iterator(docs, trainer)
    return [tuple(pair) for pair in json.loads(tokenizer.to_str())["model"]["merges"]]


@given(texts, st.integers(0, 80), st.sampled_from([1, 1, 2, 7]))
@example(["aaaaaaa", "", "aaaa"], 9, 1)
@example(["abcd", "dcba"], 9, 3)
def test_merges_and_counts_equal_the_naive_trainers(docs, merges, per_iteration):
    expected, tokens = naive(docs, merges, per_iteration)
    run = bpe.train(docs, merges, per_iteration=per_iteration)
    assert run.merges == expected
    assert run.counts().to_dict() == Counter(token for doc in tokens for token in doc)
    assert [run.to_tokenizer().encode(doc).tokens for doc in docs] == tokens


@given(texts, st.integers(0, 80), st.sampled_from([1, 1, 2, 7]))
def test_classic_equals_the_naive_trainer_on_ended_words(docs, merges, per_iteration):
    expected, tokens = naive(ended(docs), merges, per_iteration)
    run = bpe.train(docs, merges, "classic", per_iteration)
    assert run.merges == expected
    assert run.counts().to_dict() == Counter(token for word in tokens for token in word)
    found = [token for doc in docs for token in run.to_tokenizer().encode(doc).tokens]
    assert found == [token for word in tokens for token in word]


def test_classic_white_space_is_pythons():
    text = "".join(f"{chr(point)}a" for point in range(0x3100))
    run = bpe.train([text], 0, "classic")
    assert run.counts().to_dict() == Counter("".join(ended([text])))
    assert run.to_tokenizer().encode(text).tokens == list("".join(ended([text])))


@pytest.mark.parametrize("boundary", bpe.BOUNDARIES)
@pytest.mark.slow
def test_transformers_cuts_as_the_run_did(tmp_path, speeches, boundary):
    from transformers import AutoTokenizer, PreTrainedTokenizerFast

    docs = [*speeches[:50], "\n two\t words \n", "last", " ", ""]
    run = bpe.train(docs, 200, boundary)
    PreTrainedTokenizerFast(tokenizer_object=run.to_tokenizer()).save_pretrained(tmp_path)
    opened = AutoTokenizer.from_pretrained(tmp_path)
    assert Counter(t for doc in docs for t in opened.tokenize(doc)) == run.counts().to_dict()


@given(texts, st.integers(0, 80), boundaries)
def test_merges_equal_those_of_tokenizers(docs, merges, boundary):
    assert bpe.train(docs, merges, boundary).merges == library(docs, merges, boundary)


@pytest.mark.parametrize("boundary", bpe.BOUNDARIES)
def test_real_text_through_several_phases(speeches, boundary):
    assert bpe.train(speeches, 6000, boundary).merges == library(speeches, 6000, boundary)


def test_several_merges_an_iteration_through_several_phases(speeches):
    docs = speeches[:25]
    assert bpe.train(docs, 300, per_iteration=16).merges == naive(docs, 300, 16)[0]


@pytest.mark.slow
def test_a_vocabulary_past_16_bits():
    draws = np.random.default_rng(0)
    rare = "".join(map(chr, range(0x20000, 0x20000 + 70_000)))
    docs = [rare, *("".join(draws.choice(list(rare[-9:]), 200)) for _ in range(20))]
    assert bpe.train(docs, 150).merges == library(docs, 150, "none")


def test_word_pieces_lose_nothing_and_are_never_crossed():
    text = "Don't  stop—café\u0301 1984!\n ok "
    run = bpe.train([text], 100, "word")
    pieces = ["Don", "'", "t", " ", " stop", "—", "café\u0301", " 1984", "!", "\n", " ok", " "]
    assert run.to_tokenizer().encode(text).tokens == pieces
    assert run.counts().to_dict() == Counter(pieces)


@given(texts, boundaries, st.data())
def test_any_depth_exports_and_round_trips(docs, boundary, data):
    run = bpe.train(docs, 30, boundary)
    depth = data.draw(st.integers(0, run.depth))
    tokenizer = tokenizers.Tokenizer.from_str(run.to_tokenizer(depth).to_str())
    encoded = tokenizer.encode_batch(docs)
    assert Counter(t for doc in encoded for t in doc.tokens) == run.counts(depth).to_dict()
    assert [tokenizer.decode(doc.ids) for doc in encoded] == kept(docs, boundary)


@given(texts, texts, boundaries, st.integers(0, 40))
@example(["aaaaaaaaaaaa", "abababab"], ["aaaaaaaaaaaaaaa", "", "ababababababa"], "none", 9)
def test_encoding_by_pieces_equals_the_tokenisers_own(docs, others, boundary, merges):
    tokenizer, docs = bpe.train(docs, merges, boundary).to_tokenizer(), docs + others
    [(ids, lengths)] = _encode._by_pieces(tokenizer, Form(boundary), docs)
    found = [part.tolist() for part in np.split(ids, np.cumsum(lengths))[:-1]]
    assert found == [doc.ids for doc in tokenizer.encode_batch(docs)]


@pytest.mark.parametrize("boundary", bpe.BOUNDARIES)
def test_encoding_real_text_in_several_batches(monkeypatch, speeches, boundary):
    monkeypatch.setattr(_encode, "_JOINED", 1)
    tokenizer = bpe.train(speeches[:100], 2000, boundary).to_tokenizer()
    tokenizer = tokenizers.Tokenizer.from_str(tokenizer.to_str())
    assert form_of(tokenizer) == Form(boundary)
    ids, lengths = bpe.encode(tokenizer, speeches)
    expected = [doc.ids for doc in tokenizer.encode_batch(speeches)]
    assert ids.tolist() == [i for doc in expected for i in doc]
    assert lengths.tolist() == [len(doc) for doc in expected]


class Whole:
    def pre_tokenize(self, text):
        pass


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.add_tokens(["ba"]),
        lambda t: t.enable_truncation(3),
        lambda t: setattr(t, "normalizer", tokenizers.normalizers.Lowercase()),
        lambda t: setattr(
            t, "pre_tokenizer", tokenizers.pre_tokenizers.PreTokenizer.custom(Whole())
        ),
        lambda t: t.add_special_tokens(["ba"]),
        lambda t: setattr(t.model, "fuse_unk", True),
        lambda t: setattr(t, "model", tokenizers.models.WordLevel({"a": 0}, "a")),
        lambda t: setattr(t, "model", tokenizers.models.BPE({"a": 0, "?": 2}, [], unk_token="?")),
    ],
)
def test_a_changed_tokeniser_keeps_its_own_ids(monkeypatch, change):
    monkeypatch.setattr(_encode, "_WORTH_PREPARING", 0)
    tokenizer, docs = bpe.train(["abab"], 2, "word").to_tokenizer(), ["ababa ba Ab xyab", "bab"]
    change(tokenizer)
    expected = [i for doc in tokenizer.encode_batch(docs) for i in doc.ids]
    assert bpe.encode(tokenizer, docs)[0].tolist() == expected


@pytest.mark.parametrize("boundary", ["word", "classic"])
def test_a_stream_needs_memory_only_for_its_distinct_pieces(monkeypatch, speeches, boundary):
    monkeypatch.setattr(_pieces, "_MOST_THREADS", 1)
    once, peaks = bpe.train(speeches, 300, boundary), []
    for copies in (2, 20):
        tracemalloc.start()
        run = bpe.train((doc for _ in range(copies) for doc in speeches), 300, boundary)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert run.merges == once.merges
        assert run.counts().equals(copies * once.counts())
    assert peaks[1] < 1.05 * peaks[0]


def test_pieces_with_one_hash_stay_apart():
    parity = [bin(i).count("1") % 2 for i in range(2048)]  # Thue and Morse's word, and its mirror
    words = ["".join("ab"[bit ^ flip] for bit in parity) for flip in (0, 1)] + ["丁一", "一亃"]
    for pair in (words[:2], words[2:]):
        first, second = _pieces._keys(_rules.cut(pair, "word"))[:, :2].tolist()
        assert first == second
    assert bpe.train(words, 40, "word").merges == naive(words, 40)[0]


@pytest.mark.parametrize("boundary", ["word", "classic"])
def test_threads_and_phases_change_no_merge(monkeypatch, speeches, boundary):
    once = bpe.train(speeches[:30], 10**4, boundary)
    monkeypatch.setattr(_pieces.numba.config, "NUMBA_NUM_THREADS", 3)
    monkeypatch.setattr(_pieces.machine, "cores", lambda: 3)
    monkeypatch.setattr(_rules, "_BATCH", 5000)
    run = bpe.train(speeches[:30] * 200, 10**4, boundary)
    assert run.merges == once.merges
    assert run.counts().equals(200 * once.counts())


def test_counts_past_32_bits(monkeypatch):
    add = _pieces._Tally.add
    monkeypatch.setattr(_pieces._Tally, "add", lambda tally, cells: add(tally, cells, 2**32))
    assert bpe.train(["ab ab c"], 0, "classic").counts()["a"] == 2**33


def test_unseen_characters_become_one_unknown_each():
    assert bpe.train(["abab"], 1).to_tokenizer().encode("ab☃☃").tokens == ["ab", "<unk>", "<unk>"]
    clash = bpe.train(["<unk>"] * 3, 9).to_tokenizer()
    assert clash.encode("<unk>☃").tokens == ["<unk>", "<<unk>>"]


@given(texts, boundaries)
def test_trajectory_equals_the_statistics_of_each_depth(docs, boundary):
    run = bpe.train(docs, 12, boundary)
    for row in run.trajectory().itertuples():
        counts = run.counts(row.depth)
        assert (row.types, row.tokens) == (len(counts), counts.sum())
        assert row.entropy == pytest.approx(entropy.shannon(counts), abs=1e-9)
        per_character = row.entropy * counts.sum() / len("".join(kept(docs, boundary)))
        assert row.entropy_per_character == pytest.approx(per_character)
        assert row.zipf_prediction == pytest.approx(entropy.zipf_prediction(counts))
        if len(counts) >= 3:
            fit = zipf.fit_ols(counts)
            found = row.exponent, row.r_squared, row.renyi_efficiency
            expected = fit.exponent, fit.r_squared, entropy.renyi_efficiency(counts)
            assert found == pytest.approx(expected, abs=1e-7, nan_ok=True)


@pytest.mark.slow
def test_a_trajectory_stays_exact_while_its_sums_shrink_by_many_orders(speeches):
    run = bpe.train([*speeches, "a" * 2**21], 100_000)
    rows = run.trajectory().iloc[[0, 30, 5_000, 30_000, run.depth - 1]]
    for row in rows.itertuples():
        counts = run.counts(row.depth)
        expected = zipf.fit_ols(counts).exponent, entropy.renyi_efficiency(counts)
        assert (row.exponent, row.renyi_efficiency) == pytest.approx(expected, abs=1e-9)


def test_running_out_of_pairs_reports_the_depth():
    with pytest.warns(UserWarning, match="after 2 merges"):
        assert bpe.train(["abc"], 50).depth == 2


def test_too_large_is_refused_before_starting(monkeypatch):
    with pytest.raises(InputError, match="32-bit"):
        bpe.train(["a" * 2**20] * 2**12, 1)
    monkeypatch.setattr(_rules.machine, "free_memory", lambda: 10**6)
    with pytest.raises(InputError, match="are free"):
        bpe.train(["a" * 2**20], 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("text",), "list of documents"),
        (([""],), "empty"),
        ((["a", None],), "string"),
        ((["a\ud800"],), "surrogate"),
        ((["ab"], -1), "merges must"),
        ((["ab"], 1, "words"), "Did you mean 'word'"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        bpe.train(*arguments)


def test_a_stored_tokeniser_sees_whole_documents(tmp_path, speeches):
    run = bpe.train(speeches, 50)
    tokenizer = run.to_tokenizer()
    tokenizer.enable_truncation(4)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    ids, lengths = bpe.encode(bpe.open_tokenizer(str(tmp_path)), speeches)
    assert len(ids) == lengths.sum() == run.counts().sum()
    with pytest.raises(InputError, match="Could not open"):
        bpe.open_tokenizer(str(tmp_path / "missing.json"))


@pytest.mark.slow
def test_imdb_matches_an_independent_run(data):
    row = bpe.train(corpora.load("imdb"), 1000).trajectory().iloc[-1]
    assert (row.types, row.tokens) == (1203, 22_313_187)
