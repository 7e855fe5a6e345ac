import json
import random
import re
import subprocess
import sys
from collections import Counter

import pandas as pd
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

from tokenlaws import bpe, cli, tokenisers
from tokenlaws.tokenisers import held_out

pytestmark = pytest.mark.filterwarnings("ignore:The pairs ran out")
FORM = {"byte_level": True, "split_digits": True, "special": ["<|endoftext|>", "<|pad|>"]}
HINDI = ["किताब", "विद्यालय", "नदी", "किनारे", "बच्चे", "खेलते"]
AWKWARD = "Cafe\u0301 caf\u00e9 in 1984, 3.14!\n\n    DON'T  (go)\t \r\n👩🏽‍🚀 漢字 ฝนตก . \0"


def command(capsys, *arguments):
    status = cli.main(["tokenizer", *map(str, arguments)])
    return status, *capsys.readouterr()


@pytest.mark.parametrize("boundary", ["word", "none"])
def test_the_command_writes_exactly_the_size_asked_for(tmp_path, capsys, boundary):
    flags = ["--limit", 200, "--size", 900, "--boundary", boundary, "-o", tmp_path / "new/folder"]
    status, said, _ = command(capsys, "sotu", *flags)
    assert status == 0
    assert "900 entries" in said
    vocabulary = tokenisers.load(tmp_path / "new/folder").get_vocab()
    assert len(vocabulary) == 900
    assert any("Ġ" in token.strip("Ġ") for token in vocabulary) == (boundary == "none")


def test_without_a_size_the_command_follows_the_advice_and_says_why(tmp_path, capsys, speeches):
    (tmp_path / "text.csv").write_text(pd.DataFrame({"n": 1, "said": speeches[:200]}).to_csv())
    advice = tokenisers.recommend(tokenisers.fit(speeches[:200], **FORM))
    said = command(capsys, tmp_path / "text.csv", "--column", "said", "-o", tmp_path / "out")[1]
    assert advice.reason in said
    assert tokenisers.load(tmp_path / "out").get_vocab_size() == advice.size


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--size", 256], "--size must be a whole number from 258"),
        (["--size", 9000], "fills only 269 entries. Lower --size"),
        ([], "too small"),
        (["--size", 258, "--special", "<a>"], "--size must be a whole number from 259"),
        (["--special", ""], "must be some text"),
        (["--special", "pad="], "must be some text"),
        (["--special", "unk=<unk>"], "no role 'unk'"),
        (["--special", "eos=<a>", "--special", "eos=<b>"], "gives eos twice"),
        (["--special", "<é>"], "would be read as bytes"),
        (["--tokenizer", "missing.json"], "Could not open the tokeniser"),
        (["--parameters", "large"], "--parameters must be"),
        (["--parameters", "1B", "--tokens", "many"], "--tokens must be"),
        (["--tokens", "1B"], "needs --parameters"),
    ],
)
def test_the_commands_mistakes_are_named_and_write_nothing(tmp_path, capsys, flags, message):
    (tmp_path / "text.txt").write_text("the ferry left\n" * 2)
    status, _, error = command(capsys, tmp_path / "text.txt", *flags, "-o", tmp_path / "out")
    assert status == 1
    assert message in error.splitlines()[-1]
    assert not (tmp_path / "out").exists()


@pytest.fixture
def made(tmp_path, capsys):
    """Run the command on some documents, and give the folder and what it said."""

    def run(docs, *flags):
        source, folder = tmp_path / "text.jsonl", tmp_path / f"out{len(list(tmp_path.iterdir()))}"
        source.write_text("".join(json.dumps({"text": doc}) + "\n" for doc in docs))
        status, said, error = command(capsys, source, *flags, "-o", folder)
        assert status == 0, error
        return folder, said

    return run


def test_a_models_size_chooses_the_size_and_excludes_another(made, capsys, speeches):
    fitted = tokenisers.fit(speeches[:200], **FORM)
    advice = tokenisers.recommend(fitted, parameters="125M", tokens="30B")
    folder, said = made(speeches[:200], "--parameters", "125M", "--tokens", "30B")
    assert "30B tokens" in said and "far too small" in said
    assert [int(row[0]) for row in table(said)] == list(advice.table["size"])
    assert tokenisers.load(folder).get_vocab_size() == advice.size
    with pytest.raises(SystemExit):
        command(capsys, "sotu", "--parameters", "125M", "--size", 300, "-o", folder)
    assert "not allowed with" in capsys.readouterr().err


def sentences(words):
    draws = random.Random(0)
    return [" ".join(draws.choices(words, k=8)) for _ in range(60)]


def test_the_earlier_flags_change_nothing(made, speeches):
    flags = ["--byte-level", "--split-digits", "--special", "pad=<|pad|>"]
    plain, flagged = (made(speeches[:30], "--size", 400, *more)[0] for more in ([], flags))
    for name in ("tokenizer.json", "tokenizer_config.json"):
        assert (plain / name).read_bytes() == (flagged / name).read_bytes()
    assert tokenisers.load(plain).encode("1984").tokens == list("1984")


@pytest.mark.parametrize(
    "words",
    [
        HINDI,
        ["தமிழ்", "பள்ளிக்கூடம்", "வீடு"],
        ["সম\u09df", "বা\u09dcি", "নদী"],
        ["cafe\u0301", "the\u0301"],
    ],
)
def test_words_are_learnt_whole_and_as_they_are_spelt(made, words):
    """Their vowel signs are combining marks, and the last two sets are not in composed form."""
    docs = sentences(words)
    size = bpe.train(docs, 999, "word", **FORM).sizes[-1]
    folder, said = made(docs, "--size", size)
    tokenizer = tokenisers.load(folder)
    assert [len(tokenizer.encode(doc)) for doc in docs] == [8] * 60
    assert [tokenizer.decode(tokenizer.encode(doc).ids) for doc in docs] == docs
    assert f"480 tokens, at {len(''.join(docs).encode()) / 480:.2f} bytes per token" in said
    assert "PreTrainedTokenizerFast" in said


def test_source_files_are_learnt_with_their_line_breaks(tmp_path, capsys):
    (tmp_path / "src").mkdir()
    for name in "abc":
        code = f"def {name}(rows):\n    for row in rows:\n        print(row)\n\n\n" * 9
        (tmp_path / "src" / f"{name}.py").write_text(code)
    command(capsys, tmp_path / "src", "--format", "txt", "--size", 280, "-o", tmp_path / "out")
    assert len(tokenisers.load(tmp_path / "out").encode("):\n")) == 1


def test_no_entry_is_learnt_from_the_end_tokens_spelling(made, speeches):
    folder, _ = made([doc + "\n<|endoftext|>" for doc in speeches[:60]], "--size", 900)
    entries = tokenisers.load(folder).get_vocab()
    assert {entry for entry in entries if "oftext" in entry or "<|" in entry} == {*FORM["special"]}


def test_only_an_unedited_tokeniser_of_the_same_corpus_is_replaced(tmp_path, capsys):
    def status(limit, size, *more):
        return command(capsys, "sotu", "--limit", limit, "--size", size, "-o", tmp_path, *more)

    (tmp_path / "notes.txt").write_text("mine")
    assert status(20, 300)[0] == status(20, 310)[0] == 0
    assert "another corpus" in status(30, 320)[2]
    (tmp_path / "tokenizer_config.json").write_text("{}")
    assert "tokenizer_config.json" in status(20, 320)[2]
    assert tokenisers.load(tmp_path).get_vocab_size() == 310
    assert status(30, 320, "--force")[0] == 0
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.slow
def test_the_command_needs_neither_torch_nor_transformers(tmp_path):
    program = (
        "import sys; from tokenlaws import cli\n"
        "assert cli.main(sys.argv[1:]) == 0 and not {'torch', 'transformers'} & set(sys.modules)"
    )
    arguments = ["tokenizer", "sotu", "--limit", "300", "-o", tmp_path]
    subprocess.run([sys.executable, "-c", program, *arguments], check=True)


def test_special_tokens_take_their_roles_and_count_towards_the_size(made, speeches):
    given = ["<a b=c>", "pad=<p=1>", "bos=</s>", "other=x=y", "eos=</s>", "</s>"]
    folder, said = made(
        [*speeches[:30], "x=y"], "--size", 400, *(f"--special={token}" for token in given)
    )
    tokenizer = tokenisers.load(folder)
    assert tokenizer.encode("</s><p=1><a b=c>x=y").ids == [396, 397, 398, 399]
    assert tokenizer.get_vocab_size() == 400
    settings = json.loads((folder / "tokenizer_config.json").read_text())
    assert [settings[f"{role}_token"] for role in ("bos", "eos", "pad")] == [
        "</s>",
        "</s>",
        "<p=1>",
    ]
    assert settings["additional_special_tokens"] == ["<a b=c>", "x=y"]
    assert "Where your text spells 'x=y', it becomes that special token." in said


def table(said):
    rows = (re.split(r" +", line.strip().replace(",", "")) for line in said.splitlines())
    return [row for row in rows if row[0].isdigit()]


def test_a_comparison_is_held_out_and_made_at_both_sizes(made, tmp_path, speeches):
    docs, theirs = speeches[:150], bpe.train(speeches[150:], 3000, "word", byte_level=True)
    theirs.to_tokenizer(size=2500).save(name := str(tmp_path / "theirs.json"))
    said = made(docs, "--size", 1500, "--tokenizer", name)[1]
    training, held = held_out.split(docs)
    ours = bpe.train(training, 3000, "word", **FORM)

    def row(run, size):
        tokens = sum(map(len, run.to_tokenizer(size=size).encode_batch(held)))
        return str(size), f"{len(''.join(held).encode()) / tokens:.2f}"

    printed = [(cells[0], cells[-3]) for cells in table(said)]
    assert printed == [row(ours, 1500), row(ours, 2500), row(theirs, 2500)]


def test_a_tokeniser_that_loses_the_text_gets_no_figure(made, tmp_path, speeches):
    known = {str(i): i for i in range(9000)}
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(known, "0"))
    words.save(name := str(tmp_path / "words.json"))
    *_, largest, theirs = table(made(speeches[:20], "--size", 300, "--tokenizer", name)[1])
    assert 300 < int(largest[0]) < 9000
    assert theirs[-3:] == ["none", "none", "100.0%"]


def test_the_rare_entries_are_those_that_the_written_tokeniser_seldom_gives(made, speeches):
    docs = [*speeches[:100], AWKWARD]
    folder, said = made(docs, "--size", 600)
    counts = Counter(i for doc in tokenisers.load(folder).encode_batch(docs) for i in doc.ids)
    assert f"342 merged entries, {sum(counts[i] < 100 for i in range(256, 598))} occur" in said


def beside(kind, folder, other):
    """Open a tokeniser as it is after training: saved again, with a model's configuration."""
    import transformers

    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(other)
    transformers.AutoConfig.for_model(kind).save_pretrained(other)
    return transformers.AutoTokenizer.from_pretrained(other)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["gpt2", "llama", "qwen2", "qwen3_5"])
@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--special", "bos=<s>", "--special", "eos=</s>", "--special", "<｜user｜>"],
    ],
)
def test_the_tokeniser_survives_beside_a_model(made, tmp_path, speeches, kind, flags):
    import transformers

    folder, _ = made([*speeches[:30], *[AWKWARD] * 30, *sentences(HINDI)], "--size", 600, *flags)
    opened, stored = beside(kind, folder, tmp_path / "model"), tokenisers.load(folder)
    plain = transformers.PreTrainedTokenizerFast.from_pretrained(tmp_path / "model")
    assert opened.get_vocab() == stored.get_vocab()
    assert sorted(opened.all_special_ids) == sorted(stored.get_added_tokens_decoder())
    same = []

    @given(
        st.lists(st.sampled_from([AWKWARD, *HINDI, "</s>", "<｜user｜>", " "]) | st.text()).map(
            "".join
        )
    )
    def check(text):
        parts = re.split("(</s>|<｜user｜>)", text) if "bos=<s>" in flags else [text]
        composed = "".join(map(tokenizers.normalizers.NFC().normalize_str, parts))
        kept, ids = composed if "qwen" in kind else text, opened(text).input_ids
        assert opened.decode(ids) == kept
        assert plain(text).input_ids == stored.encode(text).ids
        same.append(ids == stored.encode(kept).ids)

    check()
    assert all(same) == (kind != "qwen2")  # whose rule cuts a word at its combining marks


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "flags", "stops"),
    [("llama", [], True), ("qwen2", [], True), ("llama", ["--special=pad=<|endoftext|>"], False)],
)
def test_a_model_learns_to_stop_unless_the_end_token_pads(made, tmp_path, kind, flags, stops):
    import torch
    import transformers

    docs = ["Ferry 12 left at dawn.", "Rain fell on the café all night long.", "Go home."]
    tokenizer = transformers.AutoTokenizer.from_pretrained(made(docs, "--size", 275, *flags)[0])
    collate = transformers.DataCollatorForLanguageModeling(tokenizer, mlm=False)
    batch = collate([tokenizer(doc + tokenizer.eos_token) for doc in docs])
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1}
    shape |= {"num_attention_heads": 2, "num_key_value_heads": 2, "vocab_size": len(tokenizer)}
    ids = {f"{r}_token_id": getattr(tokenizer, f"{r}_token_id") for r in ("bos", "eos", "pad")}
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **shape, **ids)
    model = transformers.AutoModelForCausalLM.from_config(config)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(80):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    model.save_pretrained(tmp_path / "model")
    tokenizer.save_pretrained(tmp_path / "model")
    model = transformers.AutoModelForCausalLM.from_pretrained(tmp_path / "model")
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / "model")
    for doc in docs:
        prompt = tokenizer(doc.split()[0], return_tensors="pt")
        written = tokenizer.decode(model.generate(**prompt, max_new_tokens=40)[0])
        assert written.startswith(doc)
        assert (written == doc + "<|endoftext|>") == ("<|endoftext|>" in written) == stops
