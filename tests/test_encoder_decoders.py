"""Models that read an input with an encoder, such as FLAN-T5."""

import pytest
import tiny
import torch
import transformers
from tokenizers.processors import TemplateProcessing

from tokenlaws import InputError, bpe
from tokenlaws.models import _device, _pretrained
from tokenlaws.models.generation import Decoding, emulate, loss
from tokenlaws.models.local import engine as _engine

pytestmark = pytest.mark.slow

HOW = {"precision": "float32", "max_tokens": 40}


@pytest.fixture(scope="module", params=tiny.ENCODER_DECODERS)
def model(request, tmp_path_factory, speeches):
    folder, tokenizer = tmp_path_factory.mktemp("model"), bpe.train(speeches, 100).to_tokenizer()
    tokenizer.add_special_tokens(["</s>"])
    end = tokenizer.token_to_id("</s>")
    tokenizer.post_processor = TemplateProcessing("$A </s>", special_tokens=[("</s>", end)])
    tiny.build_encoder_decoder(request.param, end + 1, end).save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    return str(folder)


def one_by_one(name, instruction, rows):
    """What ``generate`` writes for each document alone, so with no padding."""
    network, tokenizer = _pretrained.load(name, _pretrained.revision(name))
    config = network.generation_config
    for row in rows.itertuples():
        asked = (instruction or "{opening}").replace("{opening}", row.prompt)
        begun = [] if instruction else tokenizer(row.prompt)["input_ids"][:-1]
        ids = network.generate(
            torch.tensor([tokenizer(asked)["input_ids"]]),
            decoder_input_ids=torch.tensor([[config.decoder_start_token_id, *begun]]),
            max_new_tokens=row.budget - len(begun),
            do_sample=False,
        )[0, 1:].tolist()
        ended = ids[-1] == config.eos_token_id
        yield _pretrained.decode(tokenizer, ids), len(ids) - len(begun) - ended, ended


def outcomes(rows):
    return list(zip(rows.text, rows.new_tokens, rows.stop == "end_of_text", strict=True))


@pytest.mark.parametrize("instruction", [None, "Go on: {opening}"])
def test_a_padded_batch_equals_generate(model, speeches, instruction):
    docs = [doc[: 10 + 12 * i] for i, doc in enumerate(speeches[:8])]
    rows = emulate(docs, model, Decoding(0), instruction=instruction, **HOW).table()
    assert rows.text.nunique() > 4 and rows.budget.nunique() > 1
    assert outcomes(rows) == list(one_by_one(model, instruction, rows))
    assert all(map(str.startswith, rows.text, rows.prompt)) == (instruction is None)


@pytest.mark.parametrize("instruction", [None, "Answer the question: {opening}"])
def test_flan_t5_equals_generate(instruction):
    name = "google/flan-t5-small"
    docs = ["What is the capital of France? It is a city.", "Who wrote Hamlet?", "The food was"]
    rows = emulate(docs, name, Decoding(0), instruction=instruction, prompt_words=6, **HOW).table()
    assert outcomes(rows) == list(one_by_one(name, instruction, rows))
    assert "end_of_text" in set(rows.stop)


def test_one_batch_serves_all_lengths_and_running_out_of_memory_changes_no_text(
    model, speeches, monkeypatch, tmp_path
):
    sizes, real, fails_at = [], _engine.choose, None

    def choose(logits, *args):
        sizes.append(len(logits))
        if len(sizes) == fails_at:
            raise MemoryError
        return real(logits, *args)

    monkeypatch.setattr(_engine, "choose", choose)
    texts = []
    for fails_at in (None, 5):
        monkeypatch.setenv("TOKENLAWS_CACHE", str(tmp_path / str(fails_at)))
        sizes.clear()
        texts.append(list(emulate(speeches[:8], model, instruction="{opening}", **HOW)))
        assert sizes[0] == 8
    assert texts[0] == texts[1] and max(sizes[5:]) <= 4


def test_auto_never_means_float16(model, monkeypatch):
    monkeypatch.setattr(_device, "precision", lambda *_: "float16")
    assert emulate(["a b"], model).settings["precision"] == "float32"
    assert emulate(["a b"], model, precision="float16").settings["precision"] == "float16"


def test_there_is_no_loss(model):
    with pytest.raises(InputError, match="encoder-decoder.*causal model"):
        loss(["a b c", "d e f"], model)
