"""Small random models, and rows for them to finish, for the tests of generation."""

import numpy as np
import torch
import transformers

from tokenlaws import bpe
from tokenlaws.models import _pretrained
from tokenlaws.models.local.engine import Row

SHAPE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
WIDE = SHAPE | {"intermediate_size": 48, "max_position_embeddings": 96}
CONFIGS = {
    "gpt_neo": {
        "hidden_size": 32,
        "num_layers": 2,
        "num_heads": 4,
        "attention_types": [[["global", "local"], 1]],
        "window_size": 8,
        "max_position_embeddings": 96,
    },
    "gpt_neox": WIDE,
    "gpt2": SHAPE | {"max_position_embeddings": 96},
    "llama": WIDE | {"num_key_value_heads": 2},
    "mistral": WIDE | {"num_key_value_heads": 2, "sliding_window": 8},
    "qwen2": WIDE | {"num_key_value_heads": 1},
    "gptj": SHAPE | {"rotary_dim": 4, "max_position_embeddings": 96},  # keeps the library's cache
}
ENCODER_DECODERS = {
    "t5": {
        "num_decoder_layers": 2,
        "d_kv": 8,
        "d_ff": 48,
        "feed_forward_proj": "gated-gelu",
        "initializer_factor": 3.0,
    },
    "bart": {
        "init_std": 0.5,
        "decoder_layers": 2,
        "decoder_attention_heads": 4,
        "encoder_ffn_dim": 48,
        "decoder_ffn_dim": 48,
        "forced_eos_token_id": None,
    },
}
TEMPLATE = (
    "{% for turn in messages %}<turn>{{ turn.role }}: {{ turn.content }}<over>{% endfor %}"
    "{% if add_generation_prompt %}<turn>assistant: {% endif %}"
)


def build(kind, vocabulary=200, end=None, **shape):
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=vocabulary, initializer_range=0.3, **(shape or CONFIGS[kind])
    )
    config.bos_token_id, config.eos_token_id = None, end
    torch.manual_seed(0)
    with _pretrained.no_kernels():
        return transformers.AutoModelForCausalLM.from_config(config).eval()


def build_encoder_decoder(kind, vocabulary=200, end=None):
    shape = SHAPE | ENCODER_DECODERS[kind] | {"eos_token_id": end, "decoder_start_token_id": 0}
    config = transformers.AutoConfig.for_model(kind, vocab_size=vocabulary, **shape)
    torch.manual_seed(0)
    return transformers.AutoModelForSeq2SeqLM.from_config(config).eval()


def rows_for(prompts, budgets):
    draws = np.random.default_rng(0)
    return [Row(list(p), b, draws.random(b, "f4")) for p, b in zip(prompts, budgets, strict=True)]


def mixed_rows():
    draws = np.random.default_rng(1)
    prompts = [draws.integers(200, size=n).tolist() for n in (1, 12, 3, 3, 7, 2, 5)]
    return rows_for(prompts, (40, 30, 9, 33, 8, 21, 40))


def save(folder, docs, kind="gpt_neo", chat=False, **special):
    """A model and its tokeniser. Only a chat model's template says that <over> ends a turn."""
    tokenizer = bpe.train(docs, 100).to_tokenizer()
    end = tokenizer.get_vocab_size() - 1
    tokenizer.add_special_tokens(["<turn>", "<over>"] * chat)
    build(kind, tokenizer.get_vocab_size(), end=end).save_pretrained(folder)
    template = {"chat_template": TEMPLATE} if chat else {}
    wrapped = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, **template, **special
    )
    wrapped.save_pretrained(folder)
    return str(folder)
