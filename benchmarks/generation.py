"""GPT-Neo 125M rewriting a corpus, against transformers' generate. Only kept tokens count.

Each side samples without restriction, with budgets from the originals, capped at 128 tokens.
The peer runs one batch, of the documents with the largest budgets, so little of it is padding.
With --precision, such as float32, ours runs in that precision, and the peer in the device's own.
"""

import os
import tempfile
from functools import partial

import torch
from _timing import arguments, timed

from tokenlaws import corpora
from tokenlaws.models import _device, _pretrained, generation
from tokenlaws.models.local import _shards

MODEL, CAP = "EleutherAI/gpt-neo-125m", 128
precision = _device.precision()
given = arguments("ohsumed", precision=precision)
docs, chosen = corpora.load(given.corpus, limit=256), given.precision
revision = _pretrained.revision(MODEL)


def peer(dtype: str, batch_size: int, prompts: list[str], budgets: list[int]) -> float:
    model, tokenizer = _pretrained.load(MODEL, revision)
    model.to(_device.device(), _device.PRECISIONS[dtype])
    tokenizer.pad_token, tokenizer.padding_side = tokenizer.eos_token, "left"
    batch = tokenizer(prompts[-batch_size:], padding=True, return_tensors="pt").to(model.device)
    room = torch.tensor(budgets[-batch_size:]) - batch["attention_mask"].sum(1).cpu()
    how = {"do_sample": True, "top_k": 0, "pad_token_id": tokenizer.eos_token_id}
    ids, seconds, _ = timed(lambda: model.generate(**batch, max_new_tokens=int(room.max()), **how))
    written = (ids[:, batch["input_ids"].shape[1] :] != tokenizer.eos_token_id).sum(1).cpu()
    return int(torch.minimum(written, room).sum()) / seconds


with tempfile.TemporaryDirectory() as os.environ["TOKENLAWS_CACHE"]:
    rewrite = partial(generation.emulate, model=MODEL, precision=chosen, batch_size=128)
    warm_up = timed(lambda: rewrite(docs[:2], max_tokens=16))[1]
    runner = _shards.engine(MODEL, revision, chosen)  # loaded outside the timing, as the peer is
    emulation, seconds, memory = timed(lambda: rewrite(docs, max_tokens=CAP))
    rows = emulation.table().sort_values("budget", kind="stable")
del runner
ours = rows.new_tokens.sum() / seconds
print(f"{docs.label}; {_device.device()}, {torch.get_num_threads()} threads")
print(f"loading and compiling (not counted below): {warm_up:.1f} s")
print(f"ours, {chosen}, batch 128: {ours:,.0f} tokens/s, {memory:.1f} GB above the model")
for dtype, batch_size in ((precision, 128), ("float32", 32)):
    theirs = peer(dtype, batch_size, rows.prompt.tolist(), rows.budget.tolist())
    print(
        f"generate, {dtype}, batch {batch_size}: {theirs:.0f} tokens/s; ratio={ours / theirs:.2f}"
    )
