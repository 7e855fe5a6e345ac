"""10,000 merges, against gigabpe and the BpeTrainer of tokenizers, whose merges must be equal."""

import json
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import gigabpe
import gigatoken
import tokenizers
from _timing import corpus, timed

from tokenlaws import bpe, corpora

MERGES = 10_000
FORMS = {rule: {"boundary": rule} for rule in ("word", "classic")}
FORMS["word, byte-level"] = {"boundary": "word", "byte_level": True}


def median(job: Callable[[], Any], trials: int = 5) -> tuple[Any, float, float]:
    found = [timed(job) for _ in range(trials)]
    return found[0][0], sorted(t[1] for t in found)[trials // 2], max(t[2] for t in found)


def library(docs: Iterable[str], like: bpe.Run) -> list[tuple[str, ...]]:
    tokenizer, ours = tokenizers.Tokenizer(tokenizers.models.BPE()), like.to_tokenizer(0)
    tokenizer.normalizer, tokenizer.pre_tokenizer = ours.normalizer, ours.pre_tokenizer
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=len(like.vocabulary), show_progress=False)
    tokenizer.train_from_iterator(docs, trainer)
    return [tuple(pair) for pair in json.loads(tokenizer.to_str())["model"]["merges"]]


def streamed(copies: int, form: str) -> bpe.Run:
    return bpe.train((doc for _ in range(copies) for doc in docs), MERGES, **FORMS[form])


docs = corpora.load(corpus("imdb"))
print(f"{docs.label}, {sum(map(len, docs)):,} characters")
warm_up = sum(timed(partial(bpe.train, docs[:9], 9, rule))[1] for rule in bpe.BOUNDARIES)
print(f"compiling, or loading compiled code (not counted below): {warm_up:.1f} s")
ours = {rule: median(partial(streamed, 1, rule)) for rule in FORMS}
for rule in ours:
    run, seconds, memory = timed(partial(streamed, 10, rule))
    assert run.merges == ours[rule][0].merges
    print(f"boundary={rule}, a stream of ten copies: {seconds:.1f} s, {memory:.2f} GB")
with tempfile.TemporaryDirectory() as folder:
    (path := Path(folder, "corpus.txt")).write_text("\n".join(docs), encoding="utf-8")
    peer = partial(gigabpe.train_bpe, [str(path)], 256 + MERGES)
    peers = {way: median(partial(peer, pretokenizer=way)) for way in ("bytelevel", "whitespace")}
for (rule, (_, seconds, memory)), way in product(ours.items(), peers):
    _, theirs, peer_memory = peers[way]
    print(
        f"boundary={rule}: ours {seconds:.2f} s, {memory:.2f} GB; gigabpe ({way}) "
        f"{theirs:.2f} s, {peer_memory:.2f} GB; ratio={theirs / seconds:.2f}"
    )
ours["none"] = median(partial(bpe.train, docs, MERGES, "none"), 3)
tenth = median(partial(bpe.train, docs[::10], MERGES, "none"), 3)[1]
print(f"a tenth, across spaces: {tenth:.2f} s; all takes {ours['none'][1] / tenth:.1f} times that")
deep = bpe.train(docs, 10 * MERGES, "classic")
times = [median(run.trajectory, 3)[1] for run in (ours["classic"][0], deep)]
print(f"trajectory: {times[0]:.2f} s, and {times[1]:.2f} s for {deep.depth:,} merges")

# Both sides build their encoder from the tokeniser each time, so neither has a warm cache.
sized = ours["word, byte-level"][0].to_tokenizer(size=MERGES)
(ids, _), own, _ = median(partial(bpe.encode, sized, docs))
encoded, theirs, _ = median(lambda: gigatoken.Tokenizer(sized).encode_batch(list(docs)))
assert ids[: len(encoded[0])].tolist() == sized.encode(docs[0]).ids
print(f"byte-level encoding: ours {own:.2f} s; gigatoken {theirs:.2f} s; ratio={theirs / own:.2f}")

for rule, (run, seconds, memory) in ours.items():
    tokenizer, some = run.to_tokenizer(), docs[::10]
    (ids, _), own, _ = median(partial(bpe.encode, tokenizer, some), 3)
    encoded, theirs, _ = timed(partial(tokenizer.encode_batch_fast, some))
    assert ids.tolist() == [i for doc in encoded for i in doc.ids]
    print(f"boundary={rule}, encoding a tenth: ours {own:.2f} s; tokenizers {theirs:.2f} s")
    merges, theirs, peer_memory = timed(partial(library, docs, run))
    assert merges == run.merges
    print(
        f"boundary={rule}: ours {seconds:.2f} s, {memory:.2f} GB; tokenizers "
        f"{theirs:.1f} s, {peer_memory:.2f} GB; ratio={theirs / seconds:.1f}"
    )
