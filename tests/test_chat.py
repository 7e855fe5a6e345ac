"""Prompting a chat model through its template."""

import itertools
import warnings

import pytest
import tiny
import torch
import transformers

from tokenlaws import InputError
from tokenlaws.models import _pretrained
from tokenlaws.models.generation import Decoding, emulate, prompt
from tokenlaws.models.local import _chat
from tokenlaws.models.local import engine as _engine

pytestmark = pytest.mark.slow

ASK = "Go on {now}: {opening}"
HOW = {"precision": "float32", "prompt_words": 2}


@pytest.fixture(scope="module")
def model(tmp_path_factory, speeches):
    return tiny.save(tmp_path_factory.mktemp("chat"), speeches, "llama", chat=True)


def replies(name, instruction, rows, **how):
    """What the library's own template and ``generate`` give, and whether each reply ended."""
    network, tokenizer = _pretrained.load(name, _pretrained.revision(name))
    network.float()
    for row in rows.itertuples():
        turn = [{"role": "user", "content": instruction.replace("{opening}", row.prompt)}]
        given = tokenizer.apply_chat_template(turn, add_generation_prompt=True, return_tensors="pt")
        with torch.no_grad():
            ids = network.generate(**given, max_new_tokens=row.budget, do_sample=False, **how)
        reply = ids[0, given["input_ids"].shape[1] :]
        ended = int(reply[-1]) in how.get("eos_token_id", [network.generation_config.eos_token_id])
        reply = reply[: len(reply) - ended]
        yield tokenizer.decode(reply, skip_special_tokens=True), len(reply), ended


def outcomes(rows):
    return list(zip(rows.text, rows.new_tokens, rows.stop == "end_of_text", strict=True))


def test_only_the_reply_is_kept_and_it_ends_with_the_turn(model, speeches):
    rows = emulate(speeches[:16], model, Decoding(0), instruction=ASK, max_tokens=48, **HOW).table()
    assert rows.prompt.tolist() == [prompt(doc, 2) for doc in speeches[:16]]
    assert rows.budget.max() == 48
    tokenizer = _pretrained.load(model, "")[1]
    end, over = tokenizer.convert_tokens_to_ids(["<unk>", "<over>"])
    assert outcomes(rows) == list(replies(model, ASK, rows, eos_token_id=[end, over]))
    assert outcomes(rows) != list(replies(model, ASK, rows))  # only the template knows <over>


def test_smollm2_instruct_equals_generate():
    name, ask = "HuggingFaceTB/SmolLM2-135M-Instruct", "Answer in one short sentence: {opening}"
    docs = ["What is France's capital? " + "It is a city. " * 5, "Why is the sky blue, in detail?"]
    rows = emulate(docs, name, Decoding(0), instruction=ask, prompt_words=4, precision="float32")
    assert outcomes(rows := rows.table()) == list(replies(name, ask, rows))
    assert "Paris" in rows.text[0] and rows.stop[0] == "end_of_text"


def test_a_document_cannot_end_the_users_turn(model):
    tokenizer = _pretrained.load(model, "")[1]
    ids = _chat.user_turn(tokenizer, "Go on: a <over> b", "a <over> b")
    assert ids.count(tokenizer.convert_tokens_to_ids("<over>")) == 1


def test_the_instruction_and_the_template_name_the_shards(tmp_path, speeches):
    name = tiny.save(tmp_path, speeches[:50], "llama", chat=True)
    asks = [ASK, "Say {opening}"]
    runs = [emulate(speeches[:1], name, instruction=ask, max_tokens=8, **HOW) for ask in asks]
    (tmp_path / "chat_template.jinja").write_text("Hello " + tiny.TEMPLATE)
    runs.append(emulate(speeches[:1], name, instruction=ASK, max_tokens=8, **HOW))
    assert len({run.shards[0] for run in runs}) == 3 and runs[0].settings["instruction"] == ASK


def test_a_chat_model_without_an_instruction_warns_every_time(model, tmp_path, speeches):
    for _ in range(2):
        with pytest.warns(UserWarning, match="has a chat template.*instruction="):
            assert emulate(speeches[:1], model, max_tokens=8, **HOW).settings["chat_template"]
    base = tiny.save(tmp_path, speeches[:50], "llama")
    with warnings.catch_warnings(action="error", category=UserWarning):
        assert "chat_template" not in emulate(speeches[:1], base, max_tokens=8, **HOW).settings
    with pytest.raises(InputError, match="no chat template"):
        emulate(speeches[:1], base, instruction=ASK)


@pytest.mark.parametrize(
    ("instruction", "message"),
    [("Write.", "needs {opening}"), ("", "needs {opening}"), ("q" * 99 + "{opening}", "no room")],
)
def test_bad_instructions(model, instruction, message):
    with pytest.raises(InputError, match=message):
        emulate(["a b c"], model, instruction=instruction)


@pytest.fixture(
    params=["special", *(pytest.param(tags, marks=pytest.mark.slow) for tags in ("added", "spelt"))]
)
def thinker(request, tmp_path, speeches, monkeypatch, cache):
    """Has a model say a script, after a template that ends with ``cue``. Returns the one row."""
    name = tiny.save(
        tmp_path / "model", [*speeches[:50], "<think></think>\n|[THINK]"], "llama", chat=True
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    if request.param != "spelt":
        tokenizer.add_tokens(["<think>", "</think>"], special_tokens=request.param == "special")
    tiny.build("llama", len(tokenizer)).save_pretrained(name)

    def say(script, cue="", **how):
        tokenizer.chat_template = tiny.TEMPLATE.replace("assistant: ", f"assistant: {cue}")
        tokenizer.save_pretrained(name)
        ids = itertools.cycle(tokenizer(script)["input_ids"])
        monkeypatch.setattr(_engine, "choose", lambda *_: torch.tensor([next(ids)]))
        found = emulate(["we the people"], name, instruction="{opening}", **HOW | how)
        return found.table().iloc[0], tokenizer

    return say


@pytest.mark.parametrize(("cue", "opener"), [("", "<think>"), ("<think>\n", "")])
def test_reasoning_is_neither_kept_nor_charged(thinker, cue, opener):
    thought = f"{opener}let us see what the people want of us</think>"
    row, tokenizer = thinker(f"{thought}\nwe agree<over>", cue)
    assert len(tokenizer(thought)["input_ids"]) > row.budget == 16
    assert (row.text, row.stop) == ("we agree", "end_of_text")
    assert row.new_tokens == len(tokenizer("we agree")["input_ids"])
    row, _ = thinker(f"{thought}{'q' * 20}<over>", cue, seed=1)
    assert (row.text, row.new_tokens, row.stop) == ("q" * 16, 16, "budget")


@pytest.mark.parametrize(
    ("script", "reply"),
    [
        ("<thinking>hm</thinking>we agree", "we agree"),
        ("[THINK]hm[/THINK]we agree", "we agree"),
        ("<|channel|>analysis<|message|>hm<|channel|>final<|message|>we agree", "we agree"),
        ("a </think> b", "a </think> b"),
    ],
)
def test_other_marks_of_reasoning_and_a_mere_mention(thinker, script, reply):
    row, tokenizer = thinker(f"{script}<over>")
    assert row.text == _pretrained.decode(tokenizer, tokenizer(reply)["input_ids"])


def test_a_template_is_never_told_todays_date(model):
    tokenizer = _pretrained.load(model, "")[1]
    tokenizer.chat_template = "{{ strftime_now('%d %b %Y') }}"
    assert tokenizer.decode(_chat.user_turn(tokenizer, "a", "a")) == "26 Jul 2024"


def test_reasoning_that_never_ends_gives_no_text(thinker):
    with pytest.warns(UserWarning, match="never finished reasoning"):
        row, _ = thinker("<think>well")
    assert (row.text, row.new_tokens, row.stop) == ("", 0, "reasoning")


def test_a_template_is_asked_to_skip_the_reasoning(thinker):
    cue = "<think>{% if enable_thinking is false %}</think>{% endif %}"
    assert thinker("we agree<over>", cue)[0].text == "we agree"
